import { type ReactNode, useEffect, useRef } from "react";
import { Figure, type Mood } from "../agents/Avatar";
import "./lobby.css";

interface Props {
  mood?: Mood;
  eyebrow?: string;
  title: string;
  lead: ReactNode;
  children?: ReactNode;
}

/** A whole page without the sidebar, for before the window proper: the first run, or signing in. */
export function Lobby({ mood = "calm", eyebrow, title, lead, children }: Props) {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    if (document.activeElement === document.body) heading.current?.focus();
  }, []);
  return (
    <main className="lobby">
      <div className="lobby-column">
        <div className="lobby-head">
          <div className="lobby-cast">
            <Figure body="sprout" colour="lime" size={40} mood={mood} />
            <Figure body="owl" colour="sky" size={60} mood={mood} />
            <Figure body="bear" colour="coral" size={40} mood={mood} />
          </div>
          {eyebrow && <p className="lobby-eyebrow">{eyebrow}</p>}
          <h1 ref={heading} tabIndex={-1}>
            {title}
          </h1>
          <p className="muted">{lead}</p>
        </div>
        {children}
      </div>
    </main>
  );
}
