/** A workflow's rows in a chat. */

import { CalendarX, Workflow } from "lucide-react";
import { Suspense } from "react";
import type { NoticeEntry } from "../api/operations.gen";
import { textOf } from "../chats/log/turns";
import type { NoticeKind } from "../chats/steps/notices";
import { later } from "../shell/later";

const RunProgress = later(() => import("./RunProgress"), "RunProgress");

function ProgressRow({ notice }: { notice: NoticeEntry }) {
  return (
    <Suspense>
      <RunProgress run={textOf(notice.data.run)} />
    </Suspense>
  );
}

export const workflowNotices: Record<string, NoticeKind> = {
  workflow: { Row: ProgressRow, standsAlone: true },
  workflow_ended: { icon: Workflow, standsAlone: true },
  workflow_missed: { icon: CalendarX, standsAlone: true },
};
