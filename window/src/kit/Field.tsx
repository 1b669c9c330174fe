/** Form controls. Inside a `Field` or a `Row`, a control takes that label as its name. */

import { ChevronsUpDown } from "lucide-react";
import {
  type ComponentProps,
  createContext,
  type ReactNode,
  use,
  useCallback,
  useEffect,
  useId,
  useRef,
  useState,
} from "react";
import "./field.css";

export const Labelled = createContext<{
  id?: string;
  "aria-describedby"?: string;
  "aria-labelledby"?: string;
}>({});

interface FieldProps {
  label: string;
  hint?: ReactNode;
  error?: string | null;
  children: ReactNode;
}

export function Field({ label, hint, error, children }: FieldProps) {
  const id = useId();
  const note = error || hint;
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <Labelled value={{ id, "aria-describedby": note ? `${id}-note` : undefined }}>{children}</Labelled>
      {note && (
        <p
          id={`${id}-note`}
          className={error ? "field-error" : "field-hint"}
          role={error ? "alert" : undefined}
        >
          {note}
        </p>
      )}
    </div>
  );
}

export function Input({ className = "", ...rest }: ComponentProps<"input">) {
  return <input className={`input ${className}`} autoComplete="off" {...use(Labelled)} {...rest} />;
}

export function Textarea({ className = "", ...rest }: ComponentProps<"textarea">) {
  return <textarea className={`input textarea ${className}`} {...use(Labelled)} {...rest} />;
}

interface SecretInputProps extends Omit<ComponentProps<"input">, "onChange"> {
  onChange(value: string): void;
}

/** A password field that keeps the line breaks of a pasted key file, which a plain one would drop. */
export function SecretInput({ onChange, ...rest }: SecretInputProps) {
  return (
    <Input
      type="password"
      {...rest}
      onChange={(event) => onChange(event.target.value)}
      onPaste={(event) => {
        const pasted = event.clipboardData.getData("text");
        if (!pasted.trim().includes("\n")) return;
        event.preventDefault();
        onChange(pasted);
      }}
    />
  );
}

interface SavedInputProps extends Omit<ComponentProps<"input">, "value"> {
  value: string;
  /** Resolves to whether it was saved. What was typed stays in the field if not. */
  onSave(value: string): Promise<boolean>;
}

/** Saves on Enter or on leaving; Esc puts back what was there. */
export function SavedInput({ value, onSave, ...rest }: SavedInputProps) {
  const [typed, setTyped] = useState<string | null>(null);
  const [saved, setSaved] = useState<string | null>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: what was saved shows until the host's value arrives
  useEffect(() => setSaved(null), [value]);
  async function save() {
    if (typed === null) return;
    if (typed.trim() !== value && !(await onSave(typed.trim()))) return;
    setSaved(typed.trim());
    setTyped((now) => (now === typed ? null : now));
  }
  return (
    <Input
      {...rest}
      value={typed ?? saved ?? value}
      data-keeps-escape={typed !== null || undefined}
      onChange={(event) => setTyped(event.target.value)}
      onBlur={save}
      onKeyDown={(event) => {
        if (event.key === "Enter" && !event.nativeEvent.isComposing) save();
        if (event.key === "Escape") setTyped(null);
      }}
    />
  );
}

export interface Option<Value extends string> {
  value: Value;
  label: string;
}

interface SelectProps<Value extends string> extends Omit<ComponentProps<"select">, "value" | "onChange"> {
  value: Value;
  options: readonly Option<Value>[];
  onChange(value: NoInfer<Value>): void;
}

export function Select<Value extends string>({ options, onChange, ...rest }: SelectProps<Value>) {
  return (
    <span className="select">
      <select
        className="input"
        {...use(Labelled)}
        {...rest}
        onChange={(event) => onChange(event.target.value as Value)}
      >
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </select>
      <ChevronsUpDown size={14} aria-hidden />
    </span>
  );
}

interface SwitchProps extends Omit<ComponentProps<"button">, "onChange"> {
  checked: boolean;
  onChange(checked: boolean): void;
}

export function Switch({ checked, onChange, ...rest }: SwitchProps) {
  return (
    <button
      type="button"
      role="switch"
      className="switch"
      aria-checked={checked}
      onClick={() => onChange(!checked)}
      {...use(Labelled)}
      {...rest}
    />
  );
}

interface SliderProps<Value extends string> extends Omit<ComponentProps<"input">, "value" | "onChange"> {
  value: Value;
  /** The stops, from left to right. */
  options: readonly Option<Value>[];
  /** Called when the thumb is let go, not at each stop on the way. */
  onChange(value: NoInfer<Value>): void;
}

export function Slider<Value extends string>({ value, options, onChange, ...rest }: SliderProps<Value>) {
  const [moved, setMoved] = useState<number | null>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the thumb stays where it was put until the value follows
  useEffect(() => setMoved(null), [value]);
  const at = moved ?? Math.max(0, options.map((option) => option.value).indexOf(value));
  const settle = () => options[at] && options[at].value !== value && onChange(options[at].value);
  // Arrow keys reach a far stop in several presses, and only the last one counts.
  const keyed = useRef<{ timer: ReturnType<typeof setTimeout>; settle(): void }>(undefined);
  function settleSoon() {
    clearTimeout(keyed.current?.timer);
    keyed.current = { timer: setTimeout(settleKeyed, 600), settle };
  }
  const settleKeyed = useCallback(() => {
    clearTimeout(keyed.current?.timer);
    keyed.current?.settle();
    keyed.current = undefined;
  }, []);
  useEffect(() => settleKeyed, [settleKeyed]);
  return (
    <div className="slider">
      <input
        type="range"
        max={options.length - 1}
        value={at}
        aria-valuetext={options[at]?.label}
        onChange={(event) => setMoved(event.target.valueAsNumber)}
        onPointerUp={settle}
        onKeyUp={settleSoon}
        onBlur={settleKeyed}
        {...use(Labelled)}
        {...rest}
      />
      <span aria-hidden>{options[at]?.label}</span>
    </div>
  );
}
