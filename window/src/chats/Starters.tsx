import { BriefcaseBusiness, Eye, Sunrise } from "lucide-react";
import { AgentFace, useAgent } from "./context";

const STARTERS = [
  {
    icon: Sunrise,
    title: "A daily summary",
    hint: "What changed, each morning",
    text: "Every weekday at 9, send me a short summary of ",
  },
  {
    icon: Eye,
    title: "Watch something",
    hint: "Hear only when it matters",
    text: "Keep an eye on this, and tell me only when it needs me: ",
  },
  {
    icon: BriefcaseBusiness,
    title: "A standing role",
    hint: "A job that it keeps doing",
    text: "Save this to your profile. From now on, your job is to ",
  },
];

/** An agent's chat before its first message. A starter fills the message box, and sends nothing. */
export function Starters({ onPick }: { onPick(text: string): void }) {
  const agent = useAgent();
  if (!agent || agent.move || agent.archived) return null;
  return (
    <div className="starters">
      <AgentFace size={64} />
      <h2>{agent.description ? agent.name : `What is ${agent.name} for?`}</h2>
      <p className="muted">
        {agent.description || "Tell it in your own words. It saves that to its profile."}
      </p>
      <div className="starter-list">
        {STARTERS.map(({ icon: Icon, title, hint, text }) => (
          <button key={title} type="button" onClick={() => onPick(text)}>
            <Icon />
            <strong>{title}</strong>
            <span className="muted">{hint}</span>
          </button>
        ))}
      </div>
    </div>
  );
}
