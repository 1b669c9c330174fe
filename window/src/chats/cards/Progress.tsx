/** What is still under way: the to-do list, and the commands left running. */

import { ChevronRight, ListChecks, SquareTerminal } from "lucide-react";
import { call } from "../../api";
import { attempt, Button } from "../../kit";
import { useChat } from "../context";
import { isGoing } from "../log/stream";
import { TodoItems } from "../steps/arguments";
import { firstLine } from "../words";

export function Todos() {
  const { todos } = useChat();
  const left = todos.filter((todo) => todo.status !== "done");
  const next = left.find((todo) => todo.status === "doing") ?? left[0];
  if (!next) return null;
  return (
    <details className="over-box progress">
      <summary className="inline">
        <ListChecks size={14} />
        <span className="muted">
          {todos.length - left.length} of {todos.length}
        </span>
        <span className="truncate over-words">{next.text}</span>
        <ChevronRight size={13} className="chevron" />
      </summary>
      <div className="over-scroll">
        <TodoItems given={{ items: todos }} />
      </div>
    </details>
  );
}

export function Shells() {
  const chat = useChat();
  if (!chat.shells.length) return null;
  return (
    <section className="over-box progress inline" aria-label="Background commands">
      <SquareTerminal size={14} />
      <span className="muted">In the background</span>
      <code className="truncate over-words">
        {chat.shells.map((shell) => firstLine(shell.command)).join(" · ")}
      </code>
      {!isGoing(chat) && (
        <Button size="sm" variant="ghost" onClick={() => attempt(call("stop", { chat: chat.chat }))}>
          Stop
        </Button>
      )}
    </section>
  );
}
