import "./resizer.css";

interface Props {
  label: string;
  /** The edge of its parent that it sits on. The parent must be positioned. */
  edge: "left" | "right";
  width: number;
  min: number;
  max: number;
  /** How far an arrow key moves it. */
  step?: number;
  onChange(width: number): void;
  /** A double click, or Enter. */
  onReset?(): void;
}

/** The edge of a column, to drag or to move with the arrow keys. */
export function Resizer({ label, edge, width, min, max, step = 16, onChange, onReset }: Props) {
  const resize = (to: number) => onChange(Math.round(Math.min(max, Math.max(min, to))));
  return (
    <hr
      className={`resizer resizer-${edge}`}
      tabIndex={0}
      aria-label={label}
      aria-orientation="vertical"
      aria-valuenow={width}
      aria-valuemin={min}
      aria-valuemax={max}
      onDoubleClick={onReset}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={({ currentTarget, pointerId, clientX }) => {
        const column =
          currentTarget.hasPointerCapture(pointerId) && currentTarget.parentElement?.getBoundingClientRect();
        if (column) resize(edge === "right" ? clientX - column.left : column.right - clientX);
      }}
      onKeyDown={({ key }) => {
        if (key === "Enter") onReset?.();
        if (key !== "ArrowLeft" && key !== "ArrowRight") return;
        resize(width + ((key === "ArrowRight") === (edge === "right") ? step : -step));
      }}
    />
  );
}
