import type { Open } from "../context";

export interface MenuMessage extends Open {
  seq: number;
  turn: number;
  text: string;
  /** It was sent to the chat, rather than said by its model. */
  incoming: boolean;
}
