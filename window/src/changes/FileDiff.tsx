/** One changed file's hunks, which are fetched when the list left them out. */

import { type InputOf, useCall } from "../api";
import type { FileChange } from "../api/operations.gen";
import { Loaded } from "../kit";
import { Diff } from "../markdown/Diff";
import "./changes.css";

export function FetchedDiff({ asked, path }: { asked: InputOf<"changes">; path: string }) {
  return (
    <Loaded answer={useCall("changes", { ...asked, path })} rows={2}>
      {({ files: [file] }) =>
        file ? <Hunks file={file} /> : <p className="file-note">It no longer differs.</p>
      }
    </Loaded>
  );
}

export function Hunks({ file }: { file: FileChange }) {
  const diff = (file.hunks ?? []).flatMap((hunk) => [hunk.header, ...hunk.lines]).join("\n");
  const notes = [
    file.oldPath && `Renamed from ${file.oldPath}.`,
    file.mode && `Its mode changed from ${file.mode}.`,
    file.binary && "It is binary, or too large to compare.",
  ].filter(Boolean);
  return (
    <>
      {(notes.length > 0 || !diff) && <p className="file-note">{notes.join(" ") || "It is empty."}</p>}
      {diff && <Diff diff={diff} path={file.path} />}
    </>
  );
}
