import { useChat } from "../chats/context";
import { Badge } from "../kit";
import { modelName } from "../models/models";

/** Says that the latest turn is not on the chat's own model. */
export function FallbackBadge() {
  const { runningOn } = useChat();
  return runningOn && <Badge tone="warning">Fell back to {modelName(runningOn)}</Badge>;
}
