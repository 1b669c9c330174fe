/**
 * Turns a diagram's or a chart's source into SVG. A worker has no page to touch and can be ended when it
 * takes too long. The libraries are their makers' own bundles, copied as they are, so they cost no build time.
 */

import { expressionInterpreter } from "vega-interpreter";
import type { Job, Library, Report } from "./draw";

type Values = Record<string, unknown>;

declare function importScripts(...urls: string[]): void;
declare const mermaid: {
  initialize(config: Values): void;
  render(id: string, code: string): Promise<{ svg: string }>;
};
declare const vegaLite: { compile(spec: Values, options: Values): { spec: Values } };
declare const vega: {
  parse(spec: Values, config: null, options: Values): unknown;
  View: new (runtime: unknown, options: Values) => { toSVG(): Promise<string>; finalize(): void };
  logger(): Values;
  textMetrics: { width(item: Values, text: unknown): number };
  font(item: Values): string;
};

const FONT = "system-ui, sans-serif";
const NO_URLS = "A chart can't load a URL or a file. Its rows go in `data.values`.";
const COLOURS = {
  light: { text: "#1b1c20", muted: "#53565e", grid: "#e6e6e8", line: "#a5a7ad", mark: "#3d6be0" },
  dark: { text: "#ececee", muted: "#b0b2b9", grid: "#2e3035", line: "#62656d", mark: "#7da2ff" },
};

async function diagram({ code, dark }: Job): Promise<string> {
  mermaid.initialize({
    theme: dark ? "dark" : "default",
    fontFamily: FONT,
    securityLevel: "strict",
    htmlLabels: false,
    suppressErrorRendering: true,
    secure: ["secure", "securityLevel", "suppressErrorRendering", "maxTextSize", "maxEdges", "theme"],
  });
  return (await mermaid.render("diagram", code)).svg;
}

function chartTheme(dark: boolean): Values {
  const { text, muted, grid, line, mark } = COLOURS[dark ? "dark" : "light"];
  const words = { labelColor: muted, titleColor: muted, labelFontSize: 11, titleFontWeight: 500 };
  return {
    font: FONT,
    view: { stroke: null, continuousHeight: 240 },
    mark: { color: mark },
    text: { color: text },
    rule: { color: muted },
    title: { color: text, subtitleColor: muted, anchor: "start", fontWeight: 600, offset: 12 },
    axis: { ...words, gridColor: grid, domainColor: line, tickColor: line },
    legend: words,
    header: words,
  };
}

function refuseUrls(value: unknown, key = ""): void {
  if (typeof value !== "object" || !value || key === "values" || key === "datasets") return;
  if (key === "data" && "url" in value) throw new Error(NO_URLS);
  for (const [inner, each] of Object.entries(value)) refuseUrls(each, inner);
}

/** One view fills the width. Facets and rows of views keep their own. */
function fitted(spec: Values, width: number): Values {
  const encoding = (spec.encoding ?? {}) as Values;
  if (!(spec.mark || spec.layer) || encoding.row || encoding.column || encoding.facet) return spec;
  const own = typeof spec.width === "number" ? spec.width : width;
  const height = spec.height === "container" ? undefined : spec.height;
  return { ...spec, height, width: Math.min(own, width), autosize: { type: "fit-x", contains: "padding" } };
}

/** Without a canvas of its own Vega guesses at the width of text, and labels collide. */
function measureText(): void {
  const canvas = typeof OffscreenCanvas === "undefined" ? null : new OffscreenCanvas(1, 1).getContext("2d");
  if (!canvas) return;
  const guess = vega.textMetrics.width;
  vega.textMetrics.width = (item, text) => {
    if (Number(item.limit) > 0 && guess({ ...item, limit: 0 }, text) > Number(item.limit))
      return guess(item, text);
    canvas.font = vega.font(item);
    return canvas.measureText(String(text ?? "").trim()).width;
  };
}

async function chart({ code, dark, width }: Job): Promise<string> {
  const given: unknown = JSON.parse(code);
  if (typeof given !== "object" || !given || Array.isArray(given))
    throw new Error("A chart is one JSON object.");
  refuseUrls(given);
  // Vega logs what goes wrong as it runs, and draws on.
  const errors: unknown[] = [];
  const logger = { ...vega.logger(), error: (error: unknown) => errors.push(error), warn: () => logger };
  const spec = { ...fitted(given as Values, width), background: "transparent" };
  const compiled = vegaLite.compile(spec, { config: chartTheme(dark), logger }).spec;
  const refuse = () => Promise.reject(new Error(NO_URLS));
  // Expressions are interpreted, never compiled to script.
  const view = new vega.View(vega.parse(compiled, null, { ast: true }), {
    renderer: "none",
    expr: expressionInterpreter,
    loader: { load: refuse, sanitize: async () => ({ href: "" }) },
    logger,
  });
  try {
    const svg = await view.toSVG();
    if (errors.length) throw errors[0];
    return svg;
  } finally {
    view.finalize();
  }
}

const loaded = new Set<Library>();
const report = (message: Report) => postMessage(message);

self.onmessage = async ({ data: job }: MessageEvent<Job & { scripts: string[] }>) => {
  try {
    if (!loaded.has(job.library)) {
      importScripts(...job.scripts);
      if (job.library === "vega-lite") measureText();
      loaded.add(job.library);
    }
  } catch {
    return report({ unloaded: true });
  }
  report({ begun: true });
  try {
    report({ svg: await (job.library === "mermaid" ? diagram : chart)(job) });
  } catch (error) {
    report({ error: error instanceof Error ? error.message : String(error) });
  }
};
