import { SettingsPage } from "../kit";
import { Memories } from "./Memories";

export function MemoryPage() {
  return (
    <SettingsPage
      title="Memory"
      description="What applies Everywhere: every chat and agent reads it, and only you change it. An agent's or a project's own memory is in the side panel of its chat."
    >
      <Memories whose={{}} />
    </SettingsPage>
  );
}
