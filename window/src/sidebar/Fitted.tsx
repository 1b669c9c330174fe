import { useLayoutEffect, useRef, useState } from "react";
import { createStore, useStore } from "../kit";
import { fit } from "./fit";

const ruler = document.createElement("canvas").getContext("2d");
/** Text measures differently once its font has arrived. */
const fontLoads = createStore(0);
document.fonts.addEventListener("loadingdone", () => fontLoads.set(fontLoads.get() + 1));

/** One line, shortened by `fit` to the width that it really has. */
export function Fitted({ text, className }: { text: string; className: string }) {
  const line = useRef<HTMLSpanElement>(null);
  const [shown, setShown] = useState(text);
  const fonts = useStore(fontLoads);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new font changes the measure
  useLayoutEffect(() => {
    const element = line.current;
    if (!element || !ruler) return;
    const refit = () => {
      const { fontWeight, fontSize, fontFamily } = getComputedStyle(element);
      const room = element.clientWidth - 1;
      ruler.font = `${fontWeight} ${fontSize} ${fontFamily}`;
      setShown(fit(text, (candidate) => ruler.measureText(candidate).width <= room));
    };
    refit();
    const observer = new ResizeObserver(refit);
    observer.observe(element);
    return () => observer.disconnect();
  }, [text, fonts]);
  return (
    <span ref={line} className={className}>
      {shown}
    </span>
  );
}
