import { memo } from "react";
import type { Row } from "../log/rows";
import { ChangedFiles } from "../steps/ChangedFiles";
import { StepView } from "../steps/StepView";
import { Incoming, Reply } from "./Message";
import { StopRow } from "./StopRow";
import { StretchView, WorkedButton } from "./Stretch";

export const RowView = memo(function RowView({ row }: { row: Row }) {
  switch (row.kind) {
    case "stretch":
      return <StretchView stretch={row} />;
    case "own":
      return (
        <row.own.Row steps={row.steps}>{row.worked && <WorkedButton worked={row.worked} />}</row.own.Row>
      );
    case "changed":
      return <ChangedFiles id={row.key} files={row.files} />;
    case "worked":
      return <WorkedButton worked={row.worked} />;
  }
  switch (row.item.kind) {
    case "message":
      return <Incoming entry={row.item.entry} steps={row.steps} />;
    case "said":
      return <Reply said={row.item} turn={row.turn} steps={row.steps} worked={row.worked} />;
    case "stop":
      return <StopRow stop={row.item} />;
    default:
      return <StepView step={row.item} />;
  }
});
