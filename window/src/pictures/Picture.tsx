/** A Mermaid diagram or a Vega-Lite chart in a message, with its source a click away. */

import { Code, Download, Maximize2 } from "lucide-react";
import { useEffect, useLayoutEffect, useRef, useState, useSyncExternalStore } from "react";
import { Callout, Dialog, IconButton, Loading, openDialog, useStore, Words } from "../kit";
import { CodeBlock } from "../markdown/CodeBlock";
import { theme } from "../shell/looks";
import { type Drawn, draw, drawnBefore, type Job, type Library } from "./draw";
import "./pictures.css";

const SYSTEM_DARK = matchMedia("(prefers-color-scheme: dark)");
/** A chart is drawn again only when its room changes by this many pixels. */
const STEP = 20;

export function Diagram({ code }: { code: string }) {
  return <Picture library="mermaid" kind="Diagram" code={code} />;
}

export function Chart({ code }: { code: string }) {
  return <Picture library="vega-lite" kind="Chart" code={code} />;
}

function followSystem(listener: () => void) {
  SYSTEM_DARK.addEventListener("change", listener);
  return () => SYSTEM_DARK.removeEventListener("change", listener);
}

function useDrawn(library: Library, code: string) {
  const frame = useRef<HTMLElement>(null);
  const [room, setRoom] = useState<number | null>(null);
  const [last, setLast] = useState<Drawn>();
  const chosen = useStore(theme);
  const systemDark = useSyncExternalStore(followSystem, () => SYSTEM_DARK.matches);
  const dark = chosen === "system" ? systemDark : chosen === "dark";

  useLayoutEffect(() => {
    const element = frame.current;
    if (!element) return;
    const measure = () => setRoom(Math.max(200, Math.floor((element.clientWidth - 24) / STEP) * STEP));
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, []);

  const width = library === "mermaid" ? 0 : room;
  const job: Job | null = width === null ? null : { library, code, dark, width };
  // biome-ignore lint/correctness/useExhaustiveDependencies: these are the parts of `job`
  useEffect(() => {
    let wanted = true;
    if (job) draw(job, () => wanted).then((drawn) => wanted && setLast(drawn));
    return () => {
      wanted = false;
    };
  }, [library, code, dark, width]);
  return { frame, drawn: (job && drawnBefore(job)) || last };
}

function chartLabel(code: string): string {
  const { title, description } = JSON.parse(code) ?? {};
  return [title?.text ?? title, description].filter((each) => typeof each === "string").join(". ");
}

function Picture({ library, kind, code }: { library: Library; kind: string; code: string }) {
  const { frame, drawn } = useDrawn(library, code);
  const [showSource, setShowSource] = useState(false);
  const failure = drawn && "error" in drawn ? drawn.error : null;
  return (
    <figure ref={frame} className="picture">
      {!drawn && <Loading label={`Drawing the ${kind.toLowerCase()}`} />}
      {failure !== null && (
        <Callout tone="warning">
          This {kind.toLowerCase()} can't be drawn.{" "}
          <Words text={failure.split("\n")[0]?.slice(0, 300) ?? ""} />
        </Callout>
      )}
      {drawn && "src" in drawn && (
        <Shown
          {...{ drawn, kind, showSource }}
          label={(library === "mermaid" ? drawn.label : chartLabel(code)) || kind}
          onSource={() => setShowSource(!showSource)}
        />
      )}
      {(showSource || failure !== null) && (
        <CodeBlock code={code} language={library === "mermaid" ? library : "json"} />
      )}
    </figure>
  );
}

interface ShownProps {
  drawn: Extract<Drawn, { src: string }>;
  kind: string;
  label: string;
  showSource: boolean;
  onSource(): void;
}

function Shown({ drawn: { src, width, height }, kind, label, showSource, onSource }: ShownProps) {
  const image = <img {...{ src, width, height }} alt={label} />;
  const enlarge = () =>
    openDialog((close) => (
      <Dialog title={kind} size="lg" onClose={close}>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard */}
        <div className="picture-whole" tabIndex={0}>
          {image}
        </div>
      </Dialog>
    ));
  const save = () =>
    Object.assign(document.createElement("a"), { href: src, download: `${kind.toLowerCase()}.svg` }).click();
  return (
    <div className="code-block picture-shown">
      <div className="code-bar">
        <span>{kind}</span>
        <span>
          <IconButton icon={Code} size="sm" label="Source" aria-pressed={showSource} onClick={onSource} />
          <IconButton icon={Download} size="sm" label="Save as SVG" onClick={save} />
          <IconButton icon={Maximize2} size="sm" label="Full size" onClick={enlarge} />
        </span>
      </div>
      <div className="picture-fitted">{image}</div>
    </div>
  );
}
