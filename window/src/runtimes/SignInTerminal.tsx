/** The vendor's own sign-in, on a terminal of the runtime's machine. */

import { useEffect, useState } from "react";
import { call, watch } from "../api";
import type { RuntimeView } from "../api/operations.gen";
import { attempt, Button, Callout, Dialog, type Problem, Refusal } from "../kit";
import { attach, type Line } from "../panel/terminal/screen";
import "../panel/terminal/terminal.css";
import "./runtimes.css";

// biome-ignore lint/suspicious/noControlCharactersInRegex: an address ends where a control sequence begins
const LINK = /https:\/\/[^\s"'<>()\x00-\x1f]+(?=[\s\x00-\x1f])/g;

/** A long address is hard to copy from a terminal, on a phone above all, so `onLink` gets the latest. */
function lineTo(name: string, onLink: (link: string | undefined) => void): Line {
  let printed = "";
  return {
    open: (size) => call("open_runtime_sign_in", { name, ...size }),
    resize: (size) => call("resize_runtime_sign_in", { name, ...size }),
    type: (text) => call("type_in_runtime_sign_in", { name, text }),
    watch: ({ onEvent, onError }) =>
      watch(
        "watch_runtime_sign_in",
        { name },
        {
          onError,
          onEvent(update) {
            printed = ((update.reset ? "" : printed) + update.text).slice(-20_000);
            onLink(printed.match(LINK)?.findLast((link) => URL.canParse(link)));
            onEvent(update);
          },
        },
      ),
  };
}

export function SignInTerminal({ runtime: { name, title }, close }: { runtime: RuntimeView; close(): void }) {
  const [element, setElement] = useState<HTMLDivElement | null>(null);
  const [error, setError] = useState<Problem | null>(null);
  const [link, setLink] = useState<string>();
  const [code, setCode] = useState<number | null>(null);

  useEffect(() => {
    if (!element) return;
    const screen = attach(element, lineTo(name, setLink), true, { onExit: setCode, onError: setError });
    screen.focus();
    return screen.detach;
  }, [element, name]);

  const finish = () => {
    close();
    attempt(call("close_runtime_sign_in", { name }).then(() => call("check_runtime", { name })));
  };
  return (
    <Dialog
      title={`Sign in to ${title}`}
      description="This is its own sign-in. It keeps the credentials, and Lookout stores none."
      size="lg"
      onClose={finish}
      footer={
        <Button variant={code === 0 ? "primary" : undefined} onClick={finish}>
          Done
        </Button>
      }
    >
      <div className="terminal-frame runtime-terminal">
        <div ref={setElement} className="terminal-screen" />
      </div>
      {link && code === null && (
        <a href={link} target="_blank" rel="noreferrer">
          Open the link to {new URL(link).host}
        </a>
      )}
      {code !== null && (
        <Callout tone={code ? "danger" : "success"}>
          {code ? `The sign-in ended with exit code ${code}.` : "The sign-in has finished."}
        </Callout>
      )}
      <Refusal error={error} />
    </Dialog>
  );
}
