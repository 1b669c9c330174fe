/** The window's addresses. */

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
  newChat: (project?: string | null) => `/new${query({ project })}`,
  project: (project: string) => `/project/${project}`,
  settings: (page?: string) => (page ? `/settings/${page}` : "/settings"),
};
