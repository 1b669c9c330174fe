/** Pages of settings: groups of cards, each a list of rows. */

import { ChevronRight, type LucideIcon } from "lucide-react";
import { type ComponentProps, createContext, type ReactNode, useContext, useId } from "react";
import { Labelled } from "./Field";
import "./page.css";

interface Headed {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

/** What the screen around a page adds to it: a way back, something beside its title, and above its content. */
export const PageExtras = createContext<{ back?: ReactNode; beside?: ReactNode; above?: ReactNode }>({});

/** Its `actions` are about the whole page, such as its scope. What adds to a list goes on that list's `Group`. */
export function SettingsPage({ title, description, actions, children }: Headed) {
  const { back, beside, above } = useContext(PageExtras);
  return (
    <div className="page">
      <div className="page-column">
        <div className="page-head">
          {back}
          <Head actions={actions}>
            <div className="page-title">
              <h2>{title}</h2>
              {beside}
            </div>
          </Head>
          {description && <p className="muted">{description}</p>}
        </div>
        {above}
        {children}
      </div>
    </div>
  );
}

function Head({ actions, children }: Pick<Headed, "actions" | "children">) {
  return (
    <div className="head">
      {children}
      {actions && <div className="inline">{actions}</div>}
    </div>
  );
}

export function Group({ title, description, actions, children }: Headed) {
  return (
    <section className="group" aria-label={title}>
      <Head actions={actions}>
        <div>
          <h3>{title}</h3>
          {description && <p className="muted">{description}</p>}
        </div>
      </Head>
      {children}
    </section>
  );
}

/** A bordered surface. Rows go straight in it; other content wants `padded`. In another card it has no border. */
export function Card({ padded, className = "", ...rest }: ComponentProps<"div"> & { padded?: boolean }) {
  return <div className={`card ${padded ? "card-padded" : ""} ${className}`} {...rest} />;
}

interface RowProps {
  icon?: LucideIcon;
  /** In place of an icon, such as an avatar. */
  leading?: ReactNode;
  title: ReactNode;
  description?: ReactNode;
  /** Makes the whole row a button; its children are then only words. */
  onClick?(): void;
  /** The control or the value at its end. */
  children?: ReactNode;
}

export function Row({ icon: Icon, leading, title, description, onClick, children }: RowProps) {
  const id = useId();
  const content = (
    <>
      {Icon ? <Icon className="row-icon" aria-hidden /> : leading}
      <span className="row-words">
        <span className="row-title" id={id}>
          {title}
        </span>
        {description && <span className="row-description">{description}</span>}
      </span>
      {children && (
        <span className="row-end">
          <Labelled value={{ "aria-labelledby": id }}>{children}</Labelled>
        </span>
      )}
    </>
  );
  if (!onClick) return <div className="row">{content}</div>;
  return (
    <button type="button" className="row" onClick={onClick}>
      {content}
      <ChevronRight className="row-icon" size={14} aria-hidden />
    </button>
  );
}

/** What few people need, behind a line that opens it. */
export function Fold({ title, className = "", children, ...rest }: ComponentProps<"details">) {
  return (
    <details className={`fold ${className}`} {...rest}>
      <summary>
        <ChevronRight className="chevron" size={14} aria-hidden />
        {title}
      </summary>
      <div className="stack">{children}</div>
    </details>
  );
}
