/** What stands in for a machine that doesn't answer. Each goes away by itself when it does. */

import { CloudOff } from "lucide-react";
import type { ReactNode } from "react";
import { useChat } from "../chats/context";
import { Empty } from "../kit";

export function Offline({ machine, children }: { machine: string; children: ReactNode }) {
  return (
    <Empty icon={CloudOff} title={`${machine} is offline`}>
      {children}
    </Empty>
  );
}

export function OfflineBanner() {
  const { state, machine } = useChat();
  return (
    state === "unreachable" && (
      <section className="over-box" aria-label="Offline">
        <div className="over-head">
          <CloudOff />
          <p className="over-words" role="status">
            {machine} is offline. <span className="muted">This chat catches up as soon as it is back.</span>
          </p>
        </div>
      </section>
    )
  );
}
