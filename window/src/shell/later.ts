import { type ComponentProps, type ComponentType, createElement, lazy, Suspense } from "react";

/** A named export that is fetched when it is first drawn: `later(() => import("./Page"), "Page")`. */
// biome-ignore lint/suspicious/noExplicitAny: the bound of React's own `lazy`
export function later<Name extends string, Module extends Record<Name, ComponentType<any>>>(
  load: () => Promise<Module>,
  name: Name,
) {
  return lazy(async () => ({ default: (await load())[name] }));
}

/** `later` for a row or a card: it draws nothing until it arrives, and the screen around it stays. */
// biome-ignore lint/suspicious/noExplicitAny: as above
export function laterInPlace<Name extends string, Module extends Record<Name, ComponentType<any>>>(
  load: () => Promise<Module>,
  name: Name,
) {
  const Part = later(load, name);
  return (props: ComponentProps<typeof Part>) => createElement(Suspense, null, createElement(Part, props));
}
