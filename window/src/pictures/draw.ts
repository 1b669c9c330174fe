/** Draws one picture at a time in a worker, and remembers the latest, since rows come and go as a chat scrolls. */

import mermaidUrl from "../../node_modules/mermaid/dist/mermaid.min.js?url";
import vegaUrl from "../../node_modules/vega/build/vega.min.js?url";
import vegaLiteUrl from "../../node_modules/vega-lite/build/vega-lite.min.js?url";

export type Library = "mermaid" | "vega-lite";

export interface Job {
  library: Library;
  code: string;
  dark: boolean;
  width: number;
}

export type Report = { begun: true } | { unloaded: true } | { svg: string } | { error: string };
export type Drawn = { src: string; width: number; height: number; label: string } | { error: string };

const SCRIPTS = { mermaid: [mermaidUrl], "vega-lite": [vegaUrl, vegaLiteUrl] };
const SECONDS = 15;
const IDLE_MS = 60_000;
const LARGEST = 4_000_000;
const REMEMBERED = 60;
const UNLOADED = { error: "The window couldn't load what draws it. Reload the page to try again." };

const remembered = new Map<string, Drawn>();
let worker: Worker | null = null;
let queue: Promise<unknown> = Promise.resolve();
let timer = 0;

export function drawnBefore(job: Job): Drawn | undefined {
  return remembered.get(JSON.stringify(job));
}

/** Undefined if it was no longer `wanted` when its turn came. */
export function draw(job: Job, wanted: () => boolean): Promise<Drawn | undefined> {
  const next = queue.then(async () => {
    if (drawnBefore(job) || !wanted()) return drawnBefore(job);
    const drawn = await run(job).catch(() => UNLOADED);
    if (drawn !== UNLOADED) remembered.set(JSON.stringify(job), drawn);
    for (const key of [...remembered.keys()].slice(0, -REMEMBERED)) remembered.delete(key);
    return drawn;
  });
  queue = next;
  return next;
}

function dismiss(): void {
  worker?.terminate();
  worker = null;
}

function run(job: Job): Promise<Drawn> {
  return new Promise((resolve) => {
    function finish(drawn: Drawn, keep: boolean) {
      clearTimeout(timer);
      if (keep) timer = window.setTimeout(dismiss, IDLE_MS);
      else dismiss();
      resolve(drawn);
    }
    clearTimeout(timer);
    worker ??= new Worker(new URL("./drawing.worker.ts", import.meta.url));
    worker.onerror = () => finish(UNLOADED, false);
    worker.onmessage = ({ data }: MessageEvent<Report>) => {
      if ("begun" in data) {
        const late = { error: `It took more than ${SECONDS} seconds to draw.` };
        timer = window.setTimeout(() => finish(late, false), SECONDS * 1000);
      } else if ("unloaded" in data) finish(UNLOADED, false);
      else finish("svg" in data ? asImage(data.svg) : data, true);
    };
    worker.postMessage({ ...job, scripts: SCRIPTS[job.library] });
  });
}

/** An SVG shown as an image runs no script, follows no link and fetches nothing, whatever is in it. */
function asImage(text: string): Drawn {
  if (text.length > LARGEST) return { error: "It has too much in it to show." };
  const parsed = new DOMParser().parseFromString(text, "image/svg+xml");
  const svg = parsed.documentElement;
  const [, , width, height] = (svg.getAttribute("viewBox") ?? "").split(/[\s,]+/).map(Number);
  if (parsed.querySelector("parsererror") || !width || !height) return { error: "It came out empty." };
  for (const image of parsed.querySelectorAll("image, img, script")) image.remove();
  svg.setAttribute("width", `${width}`);
  svg.setAttribute("height", `${height}`);
  const label = [...svg.querySelectorAll(":scope > title, :scope > desc")].map((each) => each.textContent);
  const src = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(svg))}`;
  return { src, width, height, label: label.join(". ") };
}
