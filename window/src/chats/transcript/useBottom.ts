/** Keeps a list at its end while it grows, until the reader scrolls away or opens something. */

import { type RefObject, useCallback, useLayoutEffect, useRef, useState } from "react";

const NEAR = 32;
const UP_KEYS = new Set(["ArrowUp", "PageUp", "Home"]);

export function useBottom(scroller: RefObject<HTMLElement | null>, atFirst: boolean) {
  const stuck = useRef(atFirst);
  const [away, setAway] = useState(!atFirst);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    let [top, height, viewport, pressed] = [0, 0, 0, false];
    const near = () => element.scrollHeight - element.scrollTop - element.clientHeight < NEAR;
    const resized = () => {
      if (stuck.current) element.scrollTop = element.scrollHeight;
      setAway(!near());
    };
    const scrolled = () => {
      // Rows that are measured also move the list. Only the reader does so without a change of size.
      const steady = element.scrollHeight === height && element.clientHeight === viewport;
      if (element.scrollTop < top && (steady || pressed) && !near()) stuck.current = false;
      else if (element.scrollTop > top && near()) stuck.current = true;
      [top, height, viewport] = [element.scrollTop, element.scrollHeight, element.clientHeight];
      setAway(!stuck.current && !near());
    };
    const leave = (upwards: boolean) => {
      if (upwards && element.scrollTop > 0) stuck.current = false;
    };
    const done = new AbortController();
    const options = { passive: true, signal: done.signal };
    element.addEventListener("scroll", scrolled, options);
    element.addEventListener("wheel", (event) => leave(event.deltaY < 0), options);
    element.addEventListener("keydown", (event) => leave(UP_KEYS.has(event.key)), options);
    element.addEventListener("touchmove", () => leave(!near()), options);
    const press = (event: Event) => {
      pressed = event.type === "pointerdown";
    };
    element.addEventListener("pointerdown", press, options);
    for (const name of ["pointerup", "pointercancel"]) window.addEventListener(name, press, options);
    const sizes = new ResizeObserver(resized);
    for (const each of [element, ...element.children]) sizes.observe(each);
    return () => {
      done.abort();
      sizes.disconnect();
    };
  }, [scroller]);

  const stick = useCallback(() => {
    stuck.current = true;
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
    setAway(false);
  }, [scroller]);

  /** For a change that the reader asked for: it happens in place, and the list follows again only if its end stays in view. */
  const letGo = useCallback(() => {
    stuck.current = false;
    setTimeout(() => {
      const element = scroller.current;
      if (element) stuck.current ||= element.scrollHeight - element.scrollTop - element.clientHeight < NEAR;
    }, 150);
  }, [scroller]);

  return { away, stick, letGo };
}
