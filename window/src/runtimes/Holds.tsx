/** What holds in a chat whose commands another vendor's agent runs, feature by feature. */

import type { RuntimeView } from "../api/operations.gen";
import { Badge, Button, Card, Dialog, openDialog, Row } from "../kit";

const TONES = { Holds: "success", Partly: "warning", No: "danger" } as const;

function features(modes: string): [string, keyof typeof TONES, string][] {
  return [
    ["Worktrees and checkpoints", "Holds", "It works in the chat's folder."],
    [
      "Profile, memory, routines and team",
      "Holds",
      "It gets Lookout's instructions, and its tools over MCP.",
    ],
    ["Stop", "Holds", "Ends the runtime and all that it started."],
    ["Spent plans", "Partly", "The chat parks or falls back. How much is left is never known beforehand."],
    ["Ask and plan mode", "Partly", modes],
    [
      "Limits",
      "Partly",
      "Checked before each prompt, not during one. A subscription counts tokens, not dollars.",
    ],
    ["Messages during a turn", "Partly", "Read once it has finished its reply."],
    [
      "Masking",
      "Partly",
      "Lookout's transcript is masked. What its own commands print reaches its model as it is.",
    ],
    ["Hooks", "Partly", "They run around Lookout's tools, not around its own edits and commands."],
    ["Approval of a project's files", "No", "It reads its own settings in the project, commands included."],
    ["Secrets", "No", "It gets none until you allow it under an agent's Secrets. Then it can read them."],
    ["Sandbox", "No", "It can't be held to one, so a sandboxed chat is refused there."],
  ];
}

export function Holds({ modes = "They hold for what the runtime asks leave to do." }: { modes?: string }) {
  return (
    <Card role="group" aria-label="Features" tabIndex={0}>
      {features(modes).map(([title, verdict, description]) => (
        <Row key={title} title={title} description={description}>
          <Badge tone={TONES[verdict]}>{verdict}</Badge>
        </Row>
      ))}
    </Card>
  );
}

export function showWhatHolds({ title, modes }: RuntimeView): void {
  openDialog((close) => (
    <Dialog
      title={`What holds on ${title}`}
      description="It runs its own commands, outside Lookout's loop."
      onClose={close}
      footer={<Button onClick={close}>Done</Button>}
    >
      <Holds modes={modes} />
    </Dialog>
  ));
}
