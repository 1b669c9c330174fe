import { FileQuestion } from "lucide-react";
import { useState } from "react";
import type { FileContent } from "../../api/operations.gen";
import { size } from "../../chats/words";
import { Button, CopyButton, Empty, moment } from "../../kit";
import { Highlighted, languageOf } from "../../markdown/Highlighted";
import { Markdown } from "../../markdown/Markdown";

const LONGEST_DRAWN = 200_000;

export function FileView({ file }: { file: FileContent }) {
  const [source, setSource] = useState(false);
  const text = file.text ?? "";
  const language = languageOf(file.path);
  const prose = file.kind === "text" && ["md", "markdown"].includes(language) && text.length <= LONGEST_DRAWN;
  if (file.kind === "binary") {
    return (
      <Empty icon={FileQuestion} title="This file can't be shown here">
        It {file.mediaType ? "is too large a picture" : "isn't text or a picture"}: {size(file.size)}.
      </Empty>
    );
  }
  return (
    <div className="file-view">
      <div className="inline file-facts">
        <span className="truncate">
          {size(file.size)} · {file.cut ? "Only its first megabyte is shown" : moment(file.modified)}
        </span>
        {prose && (
          <Button size="sm" variant="ghost" aria-pressed={source} onClick={() => setSource(!source)}>
            Source
          </Button>
        )}
        {text && <CopyButton text={text} size="sm" />}
      </div>
      {file.kind === "image" ? (
        <img src={`data:${file.mediaType};base64,${file.data}`} alt={file.path} />
      ) : prose && !source ? (
        <Markdown text={text} />
      ) : (
        <pre>
          <Highlighted code={text} language={language} />
        </pre>
      )}
    </div>
  );
}
