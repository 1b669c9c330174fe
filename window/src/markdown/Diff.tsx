/** A change to one file, line by line. Long lines wrap, so that nothing that would be approved is out of sight. */

import { useMemo, useState } from "react";
import { Highlighted, languageOf } from "./Highlighted";
import { type DiffLine, readDiff } from "./unified";
import "./code.css";

const AT_FIRST = 300;
const SIGNS = { added: "+", removed: "−", same: "", gap: "⋯", note: "" };

/** `diff` is a unified diff; `path` picks the colours. */
export function Diff({ diff, path = "" }: { diff: string; path?: string }) {
  return <DiffLines lines={useMemo(() => readDiff(diff), [diff])} path={path} />;
}

export function DiffLines({ lines, path }: { lines: DiffLine[]; path: string }) {
  const [whole, setWhole] = useState(false);
  const numbered = lines.some((line) => line.before || line.after);
  const language = languageOf(path);
  return (
    <div className="diff">
      {(whole ? lines : lines.slice(0, AT_FIRST)).map((line, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: lines never move
        <div key={index} className="diff-line" data-kind={line.kind}>
          {numbered && <span className="diff-number">{line.after ?? line.before}</span>}
          <span className="diff-sign">{SIGNS[line.kind]}</span>
          <code>
            <Highlighted code={line.text} language={line.kind === "note" ? "" : language} />
          </code>
        </div>
      ))}
      {!whole && lines.length > AT_FIRST && (
        <button type="button" className="diff-more" onClick={() => setWhole(true)}>
          Show {(lines.length - AT_FIRST).toLocaleString()} more lines
        </button>
      )}
    </div>
  );
}

export function DiffCounts({ added, removed }: { added: number; removed: number }) {
  return (
    <span className="diff-counts">
      {added > 0 && <span data-kind="added">+{added}</span>}
      {removed > 0 && <span data-kind="removed">−{removed}</span>}
    </span>
  );
}
