/** Code as plain text at once, and in colour as soon as the grammars are here. */

import { memo, useEffect, useState } from "react";

const LONGEST = 100_000;
let loaded: typeof import("./highlight") | undefined;

export const Highlighted = memo(function Highlighted({ code, language }: { code: string; language: string }) {
  const [colours, setColours] = useState(loaded);
  const wanted = language !== "" && code.length <= LONGEST;
  useEffect(() => {
    if (!wanted || colours) return;
    import("./highlight").then(
      (module) => {
        loaded = module;
        setColours(module);
      },
      () => undefined, // Without a link to the host, code stays plain.
    );
  }, [wanted, colours]);
  return wanted && colours ? colours.highlight(code, language) : code;
});

export function languageOf(path: string): string {
  return /(?:\.|^|\/)([a-z0-9+]+)$/i.exec(path)?.[1]?.toLowerCase() ?? "";
}
