/** The memory's files as they are on the host's disk. */

import { ArrowLeft, FileText } from "lucide-react";
import { useCall } from "../api";
import { Button, CopyButton, Loaded } from "../kit";
import type { Whose } from "./words";

export function StoredFiles({
  whose,
  owner,
  onBack,
}: {
  whose: Whose;
  owner: string | null;
  onBack(): void;
}) {
  const answer = useCall("memory_files", whose, { refreshOn: ["memory"] });
  return (
    <div className="memories">
      <div className="memory-bar">
        <Button autoFocus variant="ghost" icon={ArrowLeft} onClick={onBack}>
          Memory
        </Button>
      </div>
      <p className="muted">Each memory is a Markdown file. Add, edit or delete them with any editor.</p>
      <Loaded answer={answer}>
        {({ folders }) =>
          folders.map(({ applies, folder, files }) => (
            <section key={folder} className="memory-folder">
              <h3>{applies === "everywhere" ? "Everywhere" : owner}</h3>
              <div className="inline">
                <code className="muted">{folder}</code>
                <CopyButton size="sm" text={folder} label="Copy the folder's path" />
              </div>
              {files.length === 0 && <p className="muted">No files yet.</p>}
              {files.map(({ name, content, problem }) => (
                <details key={name}>
                  <summary>
                    <FileText aria-hidden />
                    <span className="truncate">{name}</span>
                  </summary>
                  {problem ? <p className="muted">{problem}</p> : <pre>{content}</pre>}
                </details>
              ))}
            </section>
          ))
        }
      </Loaded>
    </div>
  );
}
