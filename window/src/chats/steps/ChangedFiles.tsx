import { FileDiff } from "lucide-react";
import { TurnCard } from "../../changes/TurnCard";
import { Diff, DiffCounts } from "../../markdown/Diff";
import type { ChangedFile } from "../log/turns";
import { count } from "../words";
import { StepLine } from "./StepLine";

/** The card that ends a turn: each file that it changed, which opens to the changes. */
export function ChangedFiles({ id, files }: { id: string; files: ChangedFile[] }) {
  if (files[0]?.turn) return <TurnCard id={id} turn={files[0].turn} />;
  return (
    <div className="changed-files">
      <div className="changed-title">Changed {count(files.length, "file")}</div>
      {files.map((file) => (
        <StepLine
          key={file.path}
          id={`${id}:${file.path}`}
          icon={FileDiff}
          words={file.path}
          aside={<DiffCounts added={file.added} removed={file.removed} />}
        >
          <Diff diff={file.diffs.join("")} path={file.path} />
        </StepLine>
      ))}
    </div>
  );
}
