/** A workflow's rows in a chat. */

import { CalendarX, Workflow } from "lucide-react";
import { Suspense } from "react";
import type { NoticeEntry } from "../api/operations.gen";
import { textOf } from "../chats/log/turns";
import type { NoticeKind } from "../chats/steps/noticeKind";
import { Loading } from "../kit";
import { later } from "../shell/later";

const RunProgress = later(() => import("./RunProgress"), "RunProgress");

/** It has a height from the start: the list drops a first row that has none. */
function ProgressRow({ notice }: { notice: NoticeEntry }) {
  return (
    <Suspense fallback={<Loading rows={3} />}>
      <RunProgress run={textOf(notice.data.run)} />
    </Suspense>
  );
}

export const workflowNotices: Record<string, NoticeKind> = {
  workflow: { Row: ProgressRow, standsAlone: true },
  workflow_ended: { icon: Workflow, standsAlone: true },
  workflow_missed: { icon: CalendarX, standsAlone: true },
};
