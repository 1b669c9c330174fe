import type { LucideIcon } from "lucide-react";
import { Tabs as Radix } from "radix-ui";
import type { ReactNode } from "react";
import "./tabs.css";

interface Props<Value extends string> {
  /** The accessible name of the row of tabs. */
  label: string;
  tabs: readonly { value: Value; label: string; icon?: LucideIcon }[];
  value: Value;
  onChange(value: NoInfer<Value>): void;
  /** Buttons at the end of the row. */
  actions?: ReactNode;
  className?: string;
  /** The open tab's content. */
  children: ReactNode;
}

export function Tabs<Value extends string>(props: Props<Value>) {
  const { label, tabs, value, onChange, actions, className = "", children } = props;
  return (
    <Radix.Root
      className={`tabs ${className}`}
      value={value}
      onValueChange={(next) => onChange(next as Value)}
    >
      <div className="tabs-bar">
        <Radix.List className="tabs-list" aria-label={label}>
          {tabs.map((tab) => (
            <Radix.Trigger key={tab.value} className="tab" value={tab.value}>
              {tab.icon && <tab.icon size={14} aria-hidden />}
              {tab.label}
            </Radix.Trigger>
          ))}
        </Radix.List>
        {actions}
      </div>
      <Radix.Content className="tabs-content" value={value} tabIndex={-1}>
        {children}
      </Radix.Content>
    </Radix.Root>
  );
}
