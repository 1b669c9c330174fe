/** What stands over the message box, from the top. Each reads `useChat()`, and draws nothing when it has nothing to say. */

import type { ComponentType } from "react";
import { OfflineBanner } from "../../machines/Offline";
import { RuntimeLine } from "../../runtimes/RuntimeLine";
import { laterInPlace } from "../../shell/later";
import { HeldBanners, PausedBanner } from "../../teams/Banners";
import { PlanWait } from "../../usage/PlanWait";
import { Shells, Todos } from "../cards/Progress";
import { QuestionCard } from "../cards/QuestionCard";
import { Queue } from "../cards/Queue";
import { StopPanel } from "../cards/StopPanel";
import { WaitingLine } from "../cards/WaitingLine";

export const banners: Record<string, ComponentType> = {
  offline: OfflineBanner,
  todos: Todos,
  shells: Shells,
  waiting: WaitingLine,
  parked: PlanWait,
  stopped: StopPanel,
  paused: PausedBanner,
  held: HeldBanners,
  logins: laterInPlace(() => import("../../browser/LoginCards"), "LoginCards"),
  question: QuestionCard,
  queue: Queue,
  runtime: RuntimeLine,
};
