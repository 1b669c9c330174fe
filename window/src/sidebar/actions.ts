/** What the menus, the palette and the shortcuts do to agents, chats and sections. */

import { type Agent, type Chat, call, type InputOf, type Section, sidebar } from "../api";
import { announce } from "../api/sidebar";
import { askForText, confirm, download, toast } from "../kit";
import { navigate, paths } from "../shell/routes";
import { askToKeep, tellWhatStayed } from "../worktrees/parting";

type NamedAgent = Pick<Agent, "agent" | "name">;
type NamedChat = Pick<Chat, "chat" | "title">;

const LONGEST_TITLE = 40;
const PATIENCE = 3000;

/** Waits until the sidebar's watch has told of something that a call just made, so that its screen finds it. */
export function arrived(has: (state: ReturnType<typeof sidebar.get>) => boolean): Promise<void> {
  return new Promise((resolve) => {
    const done = () => {
      stop();
      resolve();
    };
    const stop = sidebar.subscribe(() => has(sidebar.get()) && done());
    setTimeout(done, has(sidebar.get()) ? 0 : PATIENCE);
  });
}

/** Leaves the screen of something that is about to go. */
export function leave(...addresses: string[]): void {
  if (addresses.includes(location.pathname)) navigate(paths.home, { replace: true });
}

/** Without a `machine`, on the first that has room for one. */
export async function newAgent(given: InputOf<"create_agent"> = {}): Promise<void> {
  const machine = sidebar.get().machines.find((each) => each.online && each.takesAgents)?.machine;
  const { agent } = await call("create_agent", { machine, ...given });
  await arrived(({ agents }) => agents.some((each) => each.agent === agent));
  navigate(paths.agent(agent));
}

export async function markAgentsRead(agents: Agent[]): Promise<void> {
  await Promise.all(
    agents
      .filter((each) => each.unread && each.state !== "unreachable")
      .map(({ agent }) => call("mark_agent_read", { agent })),
  );
}

export async function startOver({ agent, name }: NamedAgent): Promise<void> {
  const body = `This deletes your conversation with ${name} and begins a fresh one. Its profile, memory, folder, routines and connectors stay. It can't be undone.`;
  if (!(await confirm({ title: `Start over with ${name}?`, body, action: "Start over", danger: true })))
    return;
  const old = sidebar.get().agents.find((each) => each.agent === agent)?.chat;
  if (old && location.pathname === paths.chat(old)) navigate(paths.agent(agent), { replace: true });
  await call("start_over", { agent });
}

export async function archiveAgent({ agent, name }: NamedAgent): Promise<void> {
  await call("archive_agent", { agent });
  await arrived(({ agents }) => !agents.some((each) => each.agent === agent && !each.archived));
  leave(paths.agent(agent));
  toast(`Archived ${name}`, {
    action: { label: "Undo", onSelect: () => call("archive_agent", { agent, restore: true }) },
  });
}

export async function deleteAgent({ agent, name }: NamedAgent): Promise<void> {
  const body = "This deletes its conversation and its folder for good. The projects that it works on stay.";
  if (!(await confirm({ title: `Delete ${name}?`, body, action: "Delete agent", danger: true }))) return;
  await call("delete_agent", { agent });
  await arrived(({ agents }) => !agents.some((each) => each.agent === agent));
  leave(paths.agent(agent));
}

export function renameChat({ chat, title }: NamedChat): void {
  askForText({
    title: "Rename chat",
    label: "Title",
    value: title,
    maxLength: LONGEST_TITLE,
    action: "Rename",
    save: (text) => call("configure", { chat, title: text }).then(() => announce(["unlisted"])),
  });
}

export async function markUnread(chat: string): Promise<void> {
  // An open chat marks itself read again.
  if (location.pathname === paths.chat(chat))
    navigate(paths.newChat(sidebar.get().chats.find((each) => each.chat === chat)?.project));
  await call("mark_read", { chats: [chat], unread: true });
}

export async function exportChat({ chat, title }: NamedChat, format: "markdown" | "json"): Promise<void> {
  const { text } = await call("export", { chat, format });
  download(`${title}.${format === "json" ? "json" : "md"}`, text);
}

export async function archiveChat({ chat, title }: NamedChat): Promise<void> {
  const keepWorktree = await askToKeep(chat, "archive");
  if (keepWorktree === null) return;
  const released = await call("archive", { chats: [chat], keepWorktree });
  await arrived(({ chats }) => !chats.some((each) => each.chat === chat && !each.archived));
  leave(paths.chat(chat));
  if (!keepWorktree && tellWhatStayed(released)) return;
  toast(`Archived “${title}”`, {
    action: { label: "Undo", onSelect: () => call("archive", { chats: [chat], restore: true }) },
  });
}

export async function deleteChat({ chat, title }: NamedChat): Promise<void> {
  const body = "This deletes its transcript for good. The files that it worked on stay.";
  if (!(await confirm({ title: `Delete “${title}”?`, body, action: "Delete chat", danger: true }))) return;
  const keepWorktree = await askToKeep(chat, "delete");
  if (keepWorktree === null) return;
  const released = await call("delete_thread", { chat, keepWorktree });
  if (!keepWorktree) tellWhatStayed(released);
  announce(["unlisted"]);
  await arrived(({ chats }) => !chats.some((each) => each.chat === chat));
  leave(paths.chat(chat));
}

/** With an agent, moves it into the new section. */
export function newSection(agent?: NamedAgent): void {
  askForText({
    title: "New section",
    description: agent
      ? `${agent.name} moves into it.`
      : "Drag agents into it, or use Move to in an agent's menu.",
    action: "Add section",
    async save(name) {
      const { section } = await call("create_section", { name });
      if (agent) await call("configure_agent", { agent: agent.agent, section });
    },
  });
}

export function renameSection({ section, name }: Section): void {
  askForText({
    title: "Rename section",
    value: name,
    action: "Rename",
    save: (text) => call("configure_section", { section, name: text }),
  });
}

export async function deleteSection({ section, name }: Section): Promise<void> {
  const empty = !sidebar.get().agents.some((agent) => agent.section === section);
  const body = "Its agents stay, in no section.";
  if (empty || (await confirm({ title: `Delete ${name}?`, body, action: "Delete section", danger: true }))) {
    await call("delete_section", { section });
  }
}
