import type { ConnectorRow } from "../api/operations.gen";
import { Badge, type Tone } from "../kit";

export function toneOf({ state, attention }: ConnectorRow): Tone {
  if (state === "ready") return "success";
  if (!attention) return "neutral";
  return state === "cant_connect" || state === "invalid" ? "danger" : "warning";
}

export function StateBadge({ row }: { row: ConnectorRow }) {
  return <Badge tone={toneOf(row)}>{row.status}</Badge>;
}
