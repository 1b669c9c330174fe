/** Asks for the recovery key, or whether to replace, only once the host has said that it needs to know. */

import { FileUp } from "lucide-react";
import { useRef, useState } from "react";
import { call, useAction } from "../api";
import { size } from "../chats/words";
import { Button, Callout, Dialog, Field, Input, problemOf, toast } from "../kit";
import { navigate, paths } from "../shell/routes";
import { arrived } from "../sidebar/actions";
import { Bar } from "./Bar";
import { upload } from "./upload";
import "./moves.css";

export function ImportDialog({ close }: { close(): void }) {
  const [file, setFile] = useState<File | null>(null);
  const [percent, setPercent] = useState(0);
  const [key, setKey] = useState<string | null>(null);
  const [replace, setReplace] = useState(false);
  const [closing] = useState(() => new AbortController());
  const picker = useRef<HTMLInputElement>(null);
  const uploaded = useRef<string | null>(null);

  const bring = useAction(async (chosen: File) => {
    try {
      uploaded.current ??= await upload(chosen, closing.signal, setPercent);
      const found = await call("import_agent", {
        upload: uploaded.current,
        recoveryKey: key || null,
        replace,
      });
      await arrived(({ agents }) => agents.some((each) => each.agent === found.agent && !each.move));
      close();
      navigate(paths.agent(found.agent));
      const detail = found.missing.length
        ? `Set these again in its profile: ${found.missing.join(", ")}.`
        : undefined;
      toast(`Imported ${found.name}`, { detail });
    } catch (error) {
      const { code } = problemOf(error);
      if (code === "missing_file") uploaded.current = null;
      if (code === "agent_exists") setReplace(true);
      else if (code === "unknown_key" || code === "old_key") setKey("");
      if (code !== "agent_exists") throw error;
    }
  });

  function pick(chosen: File | undefined) {
    if (!chosen) return;
    uploaded.current = null;
    setFile(chosen);
    setPercent(0);
    setReplace(false);
  }

  function leave() {
    closing.abort();
    close();
  }

  return (
    <Dialog
      title="Import agent"
      description="It then runs on this machine. The machine that had it keeps a read-only copy."
      footer={bring.busy && percent === 100 && <Button onClick={leave}>Close</Button>}
      action={replace ? "Replace it" : "Import"}
      submit={{ ...bring, run: () => file && bring.run(file) }}
      disabled={!file}
      onClose={leave}
    >
      <div className="move-project">
        <span className={`truncate ${file ? "" : "muted"}`}>
          {file ? `${file.name} · ${size(file.size)}` : "A .lookout-agent file"}
        </span>
        <Button
          size="sm"
          icon={FileUp}
          autoFocus
          disabled={bring.busy}
          onClick={() => picker.current?.click()}
        >
          Choose file
        </Button>
        <input ref={picker} type="file" hidden onChange={(event) => pick(event.target.files?.[0])} />
      </div>
      {bring.busy && <Bar label={percent < 100 ? "Uploading" : "Unpacking"} percent={percent} />}

      {key !== null && (
        <Field label="Recovery key" hint="The one that the account had when the file was exported.">
          <Input autoFocus spellCheck={false} value={key} onChange={(event) => setKey(event.target.value)} />
        </Field>
      )}
      {replace && (
        <Callout tone="warning">
          This agent is on this machine already. Replacing it goes back to the file, and keeps what is here
          now as a read-only copy.
        </Callout>
      )}
    </Dialog>
  );
}
