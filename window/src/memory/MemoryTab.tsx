import { useChat } from "../chats/context";
import { Memories } from "./Memories";

export function MemoryTab() {
  const { chat } = useChat();
  return (
    <div className="panel-scroll memory-tab">
      <Memories key={chat} whose={{ chat }} />
    </div>
  );
}
