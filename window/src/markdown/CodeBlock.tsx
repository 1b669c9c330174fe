import { CopyButton } from "../kit";
import { Highlighted } from "./Highlighted";
import "./code.css";

export function CodeBlock({ code, language }: { code: string; language: string }) {
  return (
    <div className="code-block">
      <div className="code-bar">
        <span>{language}</span>
        <CopyButton text={code} size="sm" />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: long lines scroll by keyboard */}
      <pre tabIndex={0}>
        <code>
          <Highlighted code={code} language={language} />
        </code>
      </pre>
    </div>
  );
}
