/** A routine's rows in a chat. */

import { CalendarClock, CalendarX, CircleSlash, Webhook } from "lucide-react";
import type { ReactNode } from "react";
import { useCall } from "../api";
import type { Attachment, NoticeEntry } from "../api/operations.gen";
import { useChat } from "../chats/context";
import { textOf } from "../chats/log/turns";
import type { NoticeKind } from "../chats/steps/noticeKind";
import { count } from "../chats/words";
import { KeptImages, Markdown } from "../markdown/Markdown";

import { navigate, paths } from "../shell/routes";
import { openRoutines } from "./open";
import { ownerOf } from "./owner";
import "./routines.css";

interface Props {
  notice: NoticeEntry;
}

interface LineProps extends Props {
  verb?: string;
  aside?: string;
  failed?: boolean;
  children?: ReactNode;
}

/** Leads to the chat that the notice came from, or else to the routines. */
function Line({ notice, verb = "Routine", aside, failed, children }: LineProps) {
  const chat = useChat();
  const from = textOf(notice.data.chat);
  function open() {
    if (from) navigate(paths.chat(from));
    else openRoutines(ownerOf(chat));
  }
  return (
    <div className="step" data-tone={failed ? "failed" : undefined}>
      <button type="button" className="step-line" onClick={open}>
        <CalendarClock size={14} />
        <span className="step-words">
          {verb} <b className="routine-name">{textOf(notice.data.name)}</b>
        </span>
        {aside && <span className="step-aside">{aside}</span>}
      </button>
      {children}
    </div>
  );
}

function RunRow({ notice }: Props) {
  const { late, attempt, events, nothingToReport } = notice.data;
  const notes = [
    late && "late",
    Number(attempt) > 0 && `try ${Number(attempt) + 1}`,
    Number(events) > 0 && count(Number(events), "event"),
    nothingToReport && "nothing to report",
  ];
  return <Line notice={notice} aside={notes.filter(Boolean).join(" · ")} />;
}

function ChangedRow({ notice }: Props) {
  const by = textOf(notice.data.by);
  return <Line notice={notice} verb={`${textOf(notice.data.verb)} routine`} aside={by && `by ${by}`} />;
}

function FailedRow({ notice }: Props) {
  return <Line notice={notice} aside="failed" failed />;
}

function ReportRow({ notice }: Props) {
  const images = new Map(Object.entries((notice.data.images ?? {}) as Record<string, Attachment>));
  function drawn(source: string, words: string) {
    const image = images.get(source);
    return image && <Drawn image={image} words={words} />;
  }
  return (
    <Line notice={notice}>
      <div className="routine-report">
        <KeptImages value={drawn}>
          <Markdown text={textOf(notice.data.report)} />
        </KeptImages>
      </div>
    </Line>
  );
}

/** Inline data rather than the file's address, which serves an SVG only as a download. */
function Drawn({ image, words }: { image: Attachment; words: string }) {
  const { data } = useCall("attachment", { chat: useChat().chat, blob: image.blob });
  const source = data && `data:${image.mediaType};base64,${data.data}`;
  return <span className="routine-chart">{source && <img src={source} alt={words || image.name} />}</span>;
}

export const routineNotices: Record<string, NoticeKind> = {
  routine: { Row: RunRow, standsAlone: true },
  routine_changed: { Row: ChangedRow, standsAlone: true },
  routine_report: { Row: ReportRow, standsAlone: true },
  routine_failed: { Row: FailedRow, standsAlone: true },
  routine_quiet: { icon: CircleSlash, standsAlone: true },
  routine_data: { icon: Webhook },
  routine_missed: { icon: CalendarX },
  routine_heard: { icon: CalendarClock },
};
