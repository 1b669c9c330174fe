/** Going somewhere that depends on where the window is now. */

import { sidebar } from "../api";
import { navigate, paths } from "./routes";

/** A new chat in the project that is on screen, if one is. */
export function newChatHere(): void {
  const { chats, projects } = sidebar.get();
  const here = location.pathname;
  const project =
    chats.find((chat) => here === paths.chat(chat.chat))?.project ??
    projects.find((each) => here === paths.project(each.project))?.project ??
    new URLSearchParams(location.search).get("project");
  navigate(paths.newChat(project));
}

/** Opens the row above or below the open one, in the order that the sidebar shows. */
export function stepThroughSidebar(step: 1 | -1): void {
  const rows = [...document.querySelectorAll<HTMLElement>("nav a[data-row]")];
  const at = rows.findIndex((row) => row.getAttribute("aria-current"));
  rows.at(at < 0 && step < 0 ? -1 : (at + step) % rows.length)?.click();
}
