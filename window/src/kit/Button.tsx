import { Check, Copy, LoaderCircle, type LucideIcon } from "lucide-react";
import { type ComponentProps, useEffect, useState } from "react";
import { copy } from "./clipboard";
import { Tooltip } from "./Tooltip";
import "./button.css";

interface Shared extends ComponentProps<"button"> {
  variant?: "primary" | "secondary" | "ghost" | "danger";
  size?: "sm" | "md" | "lg";
}

export function Spinner({ size = 16 }: { size?: number }) {
  return <LoaderCircle className="spinner" size={size} aria-hidden />;
}

interface ButtonProps extends Shared {
  icon?: LucideIcon;
  /** Shows a spinner and ignores clicks, but keeps the focus. */
  busy?: boolean;
}

export function Button(props: ButtonProps) {
  const { variant = "secondary", size = "md", icon: Icon, busy, className = "", children, ...rest } = props;
  return (
    <button
      type="button"
      className={`button button-${variant} button-${size} ${className}`}
      aria-busy={busy || undefined}
      {...rest}
      onClick={busy ? (event) => event.preventDefault() : rest.onClick}
    >
      {busy ? <Spinner /> : Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}

interface IconButtonProps extends Shared {
  icon: LucideIcon;
  /** Its tooltip and its accessible name. */
  label: string;
  keys?: string;
}

export function IconButton({ label, keys, variant = "ghost", className = "", ...rest }: IconButtonProps) {
  return (
    <Tooltip label={label} keys={keys}>
      <Button aria-label={label} variant={variant} className={`button-icon ${className}`} {...rest} />
    </Tooltip>
  );
}

export function CopyButton({ text, label = "Copy", ...rest }: Shared & { text: string; label?: string }) {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), 1500);
    return () => clearTimeout(timer);
  }, [copied]);
  return (
    <IconButton
      icon={copied ? Check : Copy}
      label={copied ? "Copied" : label}
      onClick={async () => setCopied(await copy(text))}
      {...rest}
    />
  );
}
