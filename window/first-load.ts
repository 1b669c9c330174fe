/** Weighs what a browser must fetch before it can show a chat, and fails the build past the limit. */

import { gzipSync } from "node:zlib";
import type { Plugin } from "vite";

const LIMIT_KB = 300;
const FIRST_SCREEN = /\/src\/main\.tsx$/;
const FIRST_FONT = /inter-first/;

export function firstLoad(): Plugin {
  return {
    name: "first-load",
    writeBundle(_, bundle) {
      const files = Object.values(bundle);
      const needed = new Set(["index.html"]);
      for (const file of files) {
        const first =
          file.type === "chunk"
            ? file.moduleIds.some((id) => FIRST_SCREEN.test(id))
            : FIRST_FONT.test(file.fileName);
        if (first) needed.add(file.fileName);
      }
      let bytes = 0;
      // A set's loop also visits what is added on the way, so this follows imports to the end.
      for (const name of needed) {
        const file = bundle[name];
        if (!file) continue;
        bytes += gzipSync(file.type === "chunk" ? file.code : file.source).length;
        if (file.type !== "chunk") continue;
        for (const next of [...file.imports, ...(file.viteMetadata?.importedCss ?? [])]) needed.add(next);
      }
      const figure = `First load: ${Math.ceil(bytes / 1000)} KB gzipped, of ${LIMIT_KB} KB allowed.`;
      if (bytes > LIMIT_KB * 1000) this.error(`${figure} Load the heavy parts with import().`);
      console.log(figure);
    },
  };
}
