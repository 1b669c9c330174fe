import type { Memory } from "../api/operations.gen";

/** The chat whose memory is meant. With none, it is the Everywhere memory alone. */
export interface Whose {
  chat?: string;
}

export const LABELS: Record<string, string> = { untrusted: "Outside text", mail: "From mail" };

export function saver({ by, editedBy, learnt }: Memory): string {
  const saved = by === null ? "Written by hand" : `${learnt ? "Learnt" : "Saved"} by ${by}`;
  return editedBy ? `${saved}, changed by ${editedBy}` : saved;
}
