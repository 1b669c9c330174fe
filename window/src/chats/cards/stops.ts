/** What the panel for a stopped turn and its row in the chat agree on. */

import type { ChatDetail, ChatsProblem } from "../../api/operations.gen";
import { deviceStore, moment, useStore } from "../../kit";
import type { Values } from "../log/turns";

const REMEMBERED = 50;
const closed = deviceStore<string[]>("closed-stops", []);

/** A turn's every end has a time of its own, so one that fails again opens the panel again. */
function stopOf(chat: ChatDetail): string {
  return `${chat.chat} ${chat.updated}`;
}

export function closeStopPanel(chat: ChatDetail): void {
  closed.set([...closed.get(), stopOf(chat)].slice(-REMEMBERED));
}

export function endedShort({ state }: ChatDetail): boolean {
  return state === "failed" || state === "quota" || state === "held" || state === "stopped";
}

export function useStopPanelShows(chat: ChatDetail): boolean {
  return !useStore(closed).includes(stopOf(chat)) && endedShort(chat) && chat.error !== null;
}

export function detailsOf(problem: ChatsProblem): Values {
  const { words, model, resetsAt } = problem;
  return { "the provider said": words, model, resets: resetsAt && moment(resetsAt) };
}
