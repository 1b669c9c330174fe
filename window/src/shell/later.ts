import { type ComponentType, lazy } from "react";

/** A named export that is fetched when it is first drawn: `later(() => import("./Page"), "Page")`. */
// biome-ignore lint/suspicious/noExplicitAny: the bound of React's own `lazy`
export function later<Name extends string, Module extends Record<Name, ComponentType<any>>>(
  load: () => Promise<Module>,
  name: Name,
) {
  return lazy(async () => ({ default: (await load())[name] }));
}
