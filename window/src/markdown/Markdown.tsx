/**
 * Markdown from a model, drawn as React elements and never as HTML: raw HTML stays text, no image is
 * fetched, and only web and mail addresses become links.
 */

import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { createContext, createElement, Fragment, memo, type ReactNode, Suspense, use, useMemo } from "react";
import { CodeBlock } from "./CodeBlock";
import { fences } from "./fences";
import "./markdown.css";

export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const blocks = useMemo(() => read(text), [text]);
  const defined = blocks.flatMap((token) => (token.type === "def" ? token.raw : [])).join();
  return (
    <div className="markdown">
      {blocks.map((token, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: blocks only ever grow at the end
        <Block key={index} token={token} defined={defined} />
      ))}
    </div>
  );
});

const DEEPEST = 40;

function read(text: string): Token[] {
  try {
    return new Lexer({ gfm: true, breaks: true }).lex(text);
  } catch {
    return [{ type: "html", raw: text, text, block: true, pre: false }]; // Nested past the stack's depth.
  }
}

/** While a reply streams, only its last block is drawn again, unless it defines a link that others may use. */
const Block = memo(
  ({ token }: { token: Token; defined: string }) => draw(token as MarkedToken, 0),
  (before, after) => before.token.raw === after.token.raw && before.defined === after.defined,
);

function all(tokens: Token[], depth: number): ReactNode {
  return createElement(Fragment, null, ...tokens.map((token) => draw(token as MarkedToken, depth + 1)));
}

function draw(token: MarkedToken, depth: number): ReactNode {
  if (depth > DEEPEST) return token.raw;
  switch (token.type) {
    case "paragraph":
      return <p>{all(token.tokens, depth)}</p>;
    case "heading":
      return createElement(`h${Math.min(token.depth + 1, 6)}`, null, all(token.tokens, depth));
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return createElement(token.type, null, all(token.tokens, depth));
    case "hr":
    case "br":
      return createElement(token.type);
    case "list": {
      const items = all(token.items, depth);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "list_item":
      return <li className={token.task ? "task" : undefined}>{all(token.tokens, depth)}</li>;
    case "checkbox":
      return <input type="checkbox" checked={token.checked} disabled aria-label="Done" />;
    case "table":
      return table(token, depth);
    case "code":
      return fence(token);
    case "codespan":
      return <code>{token.text}</code>;
    case "link":
      return link(token.href, all(token.tokens.map(unlinked), depth));
    case "image":
      return <Picture token={token} />;
    case "html":
      return token.block ? <p className="as-written">{token.text.trimEnd()}</p> : token.text;
    case "text":
      return token.tokens ? all(token.tokens, depth) : unescaped(token.raw);
    case "escape":
      return token.text;
    default:
      return null;
  }
}

function table(token: Tokens.Table, depth: number): ReactNode {
  const row = (cells: Tokens.TableCell[], tag: "th" | "td") =>
    createElement(
      "tr",
      null,
      ...cells.map((cell) => createElement(tag, { "data-align": cell.align }, all(cell.tokens, depth))),
    );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a wide table scrolls by keyboard
    <div className="table" tabIndex={0}>
      <table>
        <thead>{row(token.header, "th")}</thead>
        {createElement("tbody", null, ...token.rows.map((cells) => row(cells, "td")))}
      </table>
    </div>
  );
}

function fence(token: Tokens.Code): ReactNode {
  const language = token.lang?.split(/\s/, 1)[0]?.toLowerCase() ?? "";
  const Own = Object.hasOwn(fences, language) && /\n\s*(```|~~~)[`~\s]*$/.test(token.raw) && fences[language];
  const code = <CodeBlock code={token.text} language={language} />;
  return Own ? (
    <Suspense fallback={code}>
      <Own code={token.text} />
    </Suspense>
  ) : (
    code
  );
}

/** Draws an image that Lookout has its own copy of, by the source that the text gives. */
export const KeptImages = createContext<(source: string, words: string) => ReactNode>(() => null);

function Picture({ token }: { token: Tokens.Image }) {
  return use(KeptImages)(token.href, unescaped(token.text)) ?? link(token.href, imageName(token));
}

function imageName({ text, href }: Tokens.Image): string {
  return `Image: ${unescaped(text) || href}`;
}

/** An image within a link, such as a badge, leads where the link does. */
function unlinked(token: Token): Token {
  return token.type === "image"
    ? { type: "escape", raw: token.raw, text: imageName(token as Tokens.Image) }
    : token;
}

function link(written: string, words: ReactNode): ReactNode {
  const href = unescaped(written);
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return <span title={href}>{words}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer nofollow">
      {words}
    </a>
  );
}

/** Only an entity's own few characters ever reach the parser. */
function unescaped(text: string): string {
  return text.replace(
    /&#?\w{1,32};/g,
    (entity) => new DOMParser().parseFromString(`<p>${entity}`, "text/html").body.textContent ?? entity,
  );
}
