/** What stands in the place of an archived agent's message box: it takes no messages. */

import { Archive } from "lucide-react";
import { type Agent, call } from "../api";
import { attempt, Button } from "../kit";

export function Archived({ agent: { agent, name } }: { agent: Agent }) {
  return (
    <section className="team-banner move-banner" aria-label="Archived agent">
      <Archive aria-hidden />
      <p>
        <strong>{name} is archived.</strong>{" "}
        <span className="muted">It takes no messages, and its routines don't run.</span>
      </p>
      <Button size="sm" onClick={() => attempt(call("archive_agent", { agent, restore: true }))}>
        Restore
      </Button>
    </section>
  );
}
