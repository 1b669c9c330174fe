/** The user's own shell in the chat's folder. It runs on the host, so it outlasts the tab and the window. */

import { SquareTerminal } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { call, watch } from "../../api";
import { useChat } from "../../chats/context";
import { attempt, Button, Empty, Failed, type Problem } from "../../kit";
import { attach, type Line } from "./screen";
import "./terminal.css";

function lineTo(chat: string): Line {
  return {
    open: (size) => call("open_terminal", { chat, ...size }),
    resize: (size) => call("resize_terminal", { chat, ...size }),
    type: (text) => call("type_in_terminal", { chat, text }),
    watch: (watcher) => watch("watch_terminal", { chat }, watcher),
  };
}

export function TerminalTab() {
  const { chat, folder } = useChat();
  const element = useRef<HTMLDivElement>(null);
  // A panel that was only left on this tab must not start a shell in every chat that is opened.
  const [tries, setTries] = useState(() => (document.activeElement?.closest(".side-panel") ? 1 : 0));
  const [error, setError] = useState<Problem | null>(null);
  const [ended, setEnded] = useState(false);

  useEffect(() => {
    if (!element.current || error) return;
    const screen = attach(element.current, lineTo(chat), tries > 0, {
      onExit: () => setEnded(true),
      onError: setError,
    });
    if (tries > 0 && !document.activeElement?.matches("[role=tab]:focus-visible")) screen.focus();
    return screen.detach;
  }, [chat, tries, error]);

  const open = () => {
    setError(null);
    setEnded(false);
    setTries(tries + 1);
  };
  if (error?.code === "no_terminal") {
    return (
      <Empty
        icon={SquareTerminal}
        title="No terminal is open"
        action={<Button onClick={open}>Open a terminal</Button>}
      >
        It runs your own shell in this chat's folder.
      </Empty>
    );
  }
  if (error) return <Failed error={error} onRetry={open} />;
  return (
    <>
      <div className="terminal-frame">
        <div ref={element} className="terminal-screen" />
      </div>
      <div className="terminal-foot inline">
        <span className="truncate" title={folder}>
          {ended ? "The shell has ended." : "Shift+Tab leaves the terminal."}
        </span>
        <Button
          size="sm"
          variant="ghost"
          onClick={ended ? open : () => attempt(call("close_terminal", { chat }))}
        >
          {ended ? "Start another" : "End the shell"}
        </Button>
      </div>
    </>
  );
}
