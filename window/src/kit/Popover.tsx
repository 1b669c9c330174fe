import { Popover as Radix } from "radix-ui";
import type { ComponentProps, ReactElement } from "react";
import { Labelled } from "./Field";
import "./floating.css";

interface Props extends ComponentProps<typeof Radix.Content> {
  /** Its accessible name. */
  label: string;
  trigger: ReactElement;
  open?: boolean;
  onOpenChange?(open: boolean): void;
}

export function Popover({ label, trigger, open, onOpenChange, className = "", children, ...rest }: Props) {
  return (
    <Radix.Root open={open} onOpenChange={onOpenChange}>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          className={`floating popover ${className}`}
          aria-label={label}
          sideOffset={6}
          collisionPadding={8}
          {...rest}
        >
          <Labelled value={{}}>{children}</Labelled>
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
