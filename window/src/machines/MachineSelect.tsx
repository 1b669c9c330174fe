import type { ComponentProps } from "react";
import { useSidebar } from "../api";
import { Select } from "../kit";
import { machineLabel } from "./place";

interface Props extends Pick<ComponentProps<"select">, "aria-label"> {
  /** Another machine's name, or null for the one that serves this window. */
  value: string | null;
  onChange(machine: string | null): void;
}

export function MachineSelect({ value, onChange, ...rest }: Props) {
  const options = useSidebar().machines.map((each) => ({
    value: each.here ? "" : each.name,
    label: `${machineLabel(each)}${each.online ? "" : " (offline)"}`,
  }));
  return <Select {...rest} value={value ?? ""} options={options} onChange={(to) => onChange(to || null)} />;
}
