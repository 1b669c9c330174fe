/** Shortens a line to what fits without ever cutting a word. */

const sentences = new Intl.Segmenter(undefined, { granularity: "sentence" });
const words = new Intl.Segmenter(undefined, { granularity: "word" });
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

/** As many whole sentences as fit, else the first up to a comma, else whole words and an ellipsis. */
export function fit(line: string, fits: (text: string) => boolean): string {
  if (fits(line)) return line;
  const ends = [...sentences.segment(line)].map(({ index, segment }) => index + segment.length);
  const first = line.slice(0, ends[0]);
  // The comma of "1,000" has no space after it.
  const commas = [...first.matchAll(/,(?=\s)|[，、]/g)].map(({ index }) => index);
  const gaps = [...words.segment(first)].flatMap(({ index, segment }) =>
    index && (/^\s/.test(segment) || UNSPACED.test(segment)) ? [index] : [],
  );
  return (
    longest(
      ends.map((end) => line.slice(0, end).trimEnd()),
      fits,
    ) ??
    longest(
      commas.map((end) => first.slice(0, end)),
      fits,
    ) ??
    longest(
      gaps.map((end) => `${first.slice(0, end).replace(/[\s,;:—–-]+$/, "")}…`),
      fits,
    ) ??
    "…"
  );
}

/** The last of ever longer texts that fits. */
function longest(texts: string[], fits: (text: string) => boolean): string | undefined {
  const tooLong = texts.findIndex((text) => !fits(text));
  return tooLong < 0 ? texts.at(-1) : texts[tooLong - 1];
}
