/** One connector in a list. Its name opens its page, and the whole row is that link's target. */

import { Globe, Plug, SquareTerminal } from "lucide-react";
import { type ReactNode, Suspense } from "react";
import { Link } from "wouter";
import type { ConnectorRow } from "../api/operations.gen";
import { Row, Words } from "../kit";
import { OFFICIAL } from "./official";
import { type Owner, officialOf, pathOf } from "./reading";
import { SignInButton, SigningIn } from "./SigningIn";
import { StateBadge } from "./StateBadge";
import "./connectors.css";

interface Props {
  row: ConnectorRow;
  owner: Owner;
  chat?: string;
  /** In a narrow place: no icon and no address. */
  brief?: boolean;
  /** Its end has Sign in already. */
  signsIn?: boolean;
  /** Opens it somewhere other than Settings. */
  onOpen?(): void;
  children?: ReactNode;
}

const ICONS = { http: Globe, stdio: SquareTerminal, built_in: Plug };

export const takesBrowser = (row: ConnectorRow) =>
  row.state === "needs_sign_in" && row.signIn === "browser" && row.transport === "http";

export function Line({ row, owner, chat, brief, signsIn, onOpen, children }: Props) {
  const official = OFFICIAL.find(({ name }) => name === officialOf(row));
  const tools = row.state === "ready" && `${row.toolCount} ${row.toolCount === 1 ? "tool" : "tools"}`;
  const usual = [tools, !brief && row.address].filter(Boolean).join(" · ");
  const told = row.message && row.state !== "off" && row.state !== "off_in_chat" && row.message;
  return (
    <div className="connector-line">
      <Row
        icon={brief ? undefined : (official?.icon ?? ICONS[row.transport])}
        title={
          <>
            {onOpen ? (
              <button type="button" onClick={onOpen}>
                {row.name}
              </button>
            ) : (
              <Link href={pathOf(row, owner)}>{row.name}</Link>
            )}
            <StateBadge row={row} />
          </>
        }
        description={(told || usual) && <span className="clamp">{told ? <Words text={told} /> : usual}</span>}
      >
        {children}
      </Row>
      <div className="connector-under stack">
        {takesBrowser(row) && !signsIn && <SignInButton {...{ row, owner }} />}
        {takesBrowser(row) && <SigningIn {...{ row, owner }} />}
        <Suspense>{official?.Remedy && <official.Remedy {...{ row, chat }} />}</Suspense>
      </div>
    </div>
  );
}
