/** The browser itself fetches the file, so it goes straight to disk however large it is. */

import { useState } from "react";
import { type Agent, call, useAction } from "../api";
import { Button, CopyButton, Dialog } from "../kit";
import "./moves.css";

export function ExportDialog({ agent, close }: { agent: Agent; close(): void }) {
  const [key, setKey] = useState<string | null>(null);
  const reveal = useAction(async () => setKey((await call("recovery_key", {})).recoveryKey));
  function save() {
    const link = document.createElement("a");
    link.href = `/agent-file/${agent.agent}`;
    link.download = "";
    link.click();
    close();
  }

  return (
    <Dialog
      title={`Export ${agent.name}`}
      description="One sealed file with its folder, memory, routines and chats. It holds the names of its secrets, never their values."
      action="Export"
      submit={{ run: save, error: reveal.error }}
      focusAction
      onClose={close}
    >
      <p>
        The file opens on your own machines. If they are all gone, only your recovery key opens it, so keep
        that somewhere else.
      </p>
      {key ? (
        <div className="move-key">
          <code>{key}</code>
          <CopyButton text={key} />
        </div>
      ) : (
        <div>
          <Button size="sm" busy={reveal.busy} onClick={() => reveal.run()}>
            Show recovery key
          </Button>
        </div>
      )}
    </Dialog>
  );
}
