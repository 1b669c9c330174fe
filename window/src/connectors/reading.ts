/** Connectors as the host has them, and their addresses in the window. */

import { useCall } from "../api";
import type { ConnectorRow } from "../api/operations.gen";

/** Empty for Everywhere. */
export interface Owner {
  project?: string;
  agent?: string;
}

export const LIVE = { refreshOn: ["connectors", "secrets"] };

export const useConnectors = (of: Owner & { chat?: string }) => useCall("connectors", of, LIVE);

export const useConnector = (key: string, owner: Owner = {}) =>
  useCall("connector", { connector: key, ...owner }, LIVE);

/** An operation's input for one connector. */
export const about = ({ key }: Pick<ConnectorRow, "key">, owner: Owner = {}) => ({
  connector: key,
  ...owner,
});

export const isUntrusted = ({ trust }: ConnectorRow) => trust === "unapproved" || trust === "changed";

/** The official connector that an account belongs to. */
export const officialOf = ({ origin, key }: ConnectorRow) =>
  origin === "official" ? key.split("/")[1] : undefined;

export function connectorsPath(owner: Owner, open: { connector?: string; official?: string } = {}): string {
  const query = new URLSearchParams(Object.entries({ ...owner, ...open }).filter(([, id]) => id)).toString();
  return `/settings/connectors${query && `?${query}`}`;
}

export function pathOf(row: ConnectorRow, owner: Owner): string {
  // An agent's own choice of tools is on the connector's page, for an account too.
  const official = owner.agent ? undefined : officialOf(row);
  return connectorsPath(owner, official ? { official } : { connector: row.key });
}
