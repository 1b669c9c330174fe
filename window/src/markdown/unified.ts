/** Reads a unified diff into numbered lines. */

export interface DiffLine {
  kind: "added" | "removed" | "same" | "gap" | "note";
  text: string;
  before?: number;
  after?: number;
}

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@ ?(.*)/;
const HEADER = /^(--- |\+\+\+ |diff |index )/;

export function readDiff(diff: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let [before, after, left] = [0, 0, 0];
  for (const line of diff.replace(/\n$/, "").split("\n")) {
    const hunk = HUNK.exec(line);
    // Counting what is left of a hunk tells a removed "-- comment" from the next file's header.
    const sign = left > 0 ? line[0] : undefined;
    if (hunk) {
      [before, after, left] = [Number(hunk[1]), Number(hunk[3]), Number(hunk[2] ?? 1) + Number(hunk[4] ?? 1)];
      if (lines.length) lines.push({ kind: "gap", text: hunk[5] ?? "" });
    } else if (sign === "+") {
      lines.push({ kind: "added", text: line.slice(1), after: after++ });
      left -= 1;
    } else if (sign === "-") {
      lines.push({ kind: "removed", text: line.slice(1), before: before++ });
      left -= 1;
    } else if (sign === " ") {
      lines.push({ kind: "same", text: line.slice(1), before: before++, after: after++ });
      left -= 2;
    } else if (line && !HEADER.test(line)) {
      lines.push({ kind: "note", text: line.replace(/^\\ /, "") });
    }
  }
  return lines;
}

/** A replacement that has not been made yet, so its lines have no numbers. */
export function replacement(old: string, wanted: string): DiffLine[] {
  const linesOf = (text: string, kind: DiffLine["kind"]) =>
    text
      ? text
          .replace(/\n$/, "")
          .split("\n")
          .map((line) => ({ kind, text: line }))
      : [];
  return [...linesOf(old, "removed"), ...linesOf(wanted, "added")];
}
