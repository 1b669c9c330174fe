import "./moves.css";

export function Bar({ label, percent }: { label: string; percent: number }) {
  return <progress className="move-bar" aria-label={label} max={100} value={percent} />;
}
