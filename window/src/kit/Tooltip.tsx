import { Tooltip as Radix } from "radix-ui";
import type { ReactElement, ReactNode } from "react";
import { keysLabel } from "./keys";
import "./floating.css";

export const TooltipProvider = Radix.Provider;

export function Kbd({ keys }: { keys: string }) {
  return <kbd className="kbd">{keysLabel(keys)}</kbd>;
}

interface Props {
  /** Without one there is no tooltip. */
  label: ReactNode;
  keys?: string;
  side?: "top" | "right" | "bottom" | "left";
  children: ReactElement;
}

export function Tooltip({ label, keys, side = "bottom", children }: Props) {
  return (
    <Radix.Root disableHoverableContent>
      <Radix.Trigger
        asChild
        // Focus that a closing menu or dialog hands back shouldn't raise a tooltip; only Tab's should.
        onFocus={(event) => !tabbing && event.preventDefault()}
      >
        {children}
      </Radix.Trigger>
      {label && (
        <Radix.Portal>
          <Radix.Content className="tooltip" side={side} sideOffset={6} collisionPadding={8}>
            <span>{label}</span>
            {keys && <Kbd keys={keys} />}
          </Radix.Content>
        </Radix.Portal>
      )}
    </Radix.Root>
  );
}

let tabbing = false;
addEventListener("keydown", (event) => (tabbing = event.key === "Tab"), true);
addEventListener("keyup", () => (tabbing = false), true);
