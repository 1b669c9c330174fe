/** The window's addresses. */

import { machineOnScreen } from "../api/machine";

export { navigate } from "wouter/use-browser-location";

function query(values: Record<string, string | number | null | undefined>): string {
  const given = Object.entries(values).flatMap(([name, value]) =>
    value == null ? [] : [[name, `${value}`]],
  );
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

interface Opening {
  /** The side panel's tab. */
  panel?: string;
  /** With the profile, what to open in it: "avatar". */
  edit?: string;
  /** The `seq` of the entry to show. */
  at?: number | null;
}

export const paths = {
  home: "/",
  chat: (chat: string, opening: Opening = {}) => `/chat/${chat}${query({ ...opening })}`,
  agent: (agent: string, opening: Opening = {}) => `/agent/${agent}${query({ ...opening })}`,
  /** `folder` is where the chat works, if not in the project's own. */
  newChat: (project?: string | null, folder?: string) => `/new${query({ project, folder })}`,
  project: (project: string) => `/project/${project}`,
  /** A page opens on the machine that the screen before it was about. */
  settings: (page?: string) =>
    page ? `/settings/${page}${query({ machine: machineOnScreen.get() })}` : "/settings",
};
