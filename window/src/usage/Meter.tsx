import "./usage.css";

/** How much of something is used, in percent. */
export function Meter({ label, used }: { label: string; used: number }) {
  const shown = Math.min(100, used);
  const tone = used >= 100 ? "full" : used >= 80 ? "high" : "fine";
  return (
    // biome-ignore lint/a11y/useSemanticElements: a native meter can't be drawn alike in every browser
    <svg
      className={`meter meter-${tone}`}
      role="meter"
      aria-label={label}
      aria-valuemin={0}
      aria-valuemax={100}
      aria-valuenow={Math.round(shown)}
    >
      <rect className="meter-track" width="100%" height="100%" rx="3" />
      <rect className="meter-fill" width={`${shown}%`} height="100%" rx="3" />
    </svg>
  );
}
