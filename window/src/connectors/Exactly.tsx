/** All that a connector would run or send, as its entry has it. */

import type { ConnectorDetail } from "../api/operations.gen";

/** Characters that would hide or reorder a part of the text are spelled out. */
function visible(text: string): string {
  return text.replace(/[\p{C}\u2028\u2029]/gu, (each) => `\\u{${each.codePointAt(0)?.toString(16)}}`);
}

export function Exactly({ entry, address }: Pick<ConnectorDetail, "entry" | "address">) {
  const lines = (values: object, between: string) => Object.entries(values).map((pair) => pair.join(between));
  const parts = {
    [entry.url ? "URL" : "Command"]: [address],
    Folder: entry.cwd ? [entry.cwd] : [],
    Variables: lines(entry.env ?? {}, "="),
    Headers: lines(entry.headers ?? {}, ": "),
    "Caller identity": entry.identity && entry.identity !== "off" ? [entry.identity] : [],
    Client: entry.auth ? [[entry.auth.clientId, entry.auth.scope].filter(Boolean).join(" · ")] : [],
  };
  return (
    <dl className="connector-facts">
      {Object.entries(parts)
        .filter(([, texts]) => texts.length)
        .map(([name, texts]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>
              <code>{texts.map(visible).join("\n")}</code>
            </dd>
          </div>
        ))}
    </dl>
  );
}
