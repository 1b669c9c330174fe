/** The palette's Work: subagents by day, newest first. */

import { History } from "lucide-react";
import { call, sidebar } from "../api";
import type { TaskRow } from "../api/operations.gen";
import { label } from "../chats/words";
import { timeOfDay } from "../kit";
import type { Result, Scope } from "../search/scope";
import { navigate, paths } from "../shell/routes";
import { lookOf } from "./states";

const PAGE = 30;
const LONGEST_QUERY = 200;

export const workScope: Scope = {
  label: "Work",
  placeholder: "Search subagents by title",
  async ask(typed, pages) {
    const query = typed.slice(0, LONGEST_QUERY);
    const answers = await Promise.all(
      [...Array(pages).keys()].map((page) => call("tasks", { query, limit: PAGE, offset: page * PAGE })),
    );
    const tasks = new Map(answers.flatMap((answer) => answer.tasks).map((task) => [task.task, task]));
    const results = [...tasks.values()].map(resultOf);
    const group = results.at(-1)?.group ?? "";
    return answers.at(-1)?.more
      ? [...results, { id: "older", group, label: "Show older", icon: History }]
      : results;
  },
};

function resultOf(task: TaskRow): Result {
  const { agents, chats } = sidebar.get();
  const { icon, words } = lookOf(task.state);
  const owner =
    agents.find((each) => each.agent === task.agent)?.name ??
    chats.find((each) => each.chat === task.parent)?.title ??
    task.startedBy.name;
  return {
    id: task.task,
    group: dayOf(new Date(task.created)),
    label: task.title,
    detail: owner,
    hint: task.state === "done" ? timeOfDay(task.created) : label(words),
    icon,
    onSelect: () => navigate(paths.chat(task.task)),
  };
}

function dayOf(date: Date): string {
  const day = new Date();
  if (date.toDateString() === day.toDateString()) return "Today";
  day.setDate(day.getDate() - 1);
  if (date.toDateString() === day.toDateString()) return "Yesterday";
  const year = date.getFullYear() === day.getFullYear() ? undefined : "numeric";
  return date.toLocaleDateString([], { weekday: "long", month: "short", day: "numeric", year });
}
