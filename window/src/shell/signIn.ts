/** A sign-in link carries a one-time code after its `#`, where no server's log sees it. */

import { post } from "../api/call";

export function codeIn(link: string): string | null {
  return /#sign-in=([\w-]+)/.exec(link)?.[1] ?? null;
}

/** Trades the code for this device's cookie. */
export async function signIn(code: string): Promise<void> {
  await post("/sign-in", { code });
}

/** The code that the page was opened with, taken out of the address and the history. */
export function takeCode(): string | null {
  const code = codeIn(location.hash);
  if (code) history.replaceState(null, "", location.pathname + location.search);
  return code;
}
