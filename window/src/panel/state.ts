/** Whether the side panel is open, and on what. On a phone it covers the chat, so there it is never open at first. */

import { createStore, deviceStore, type Store, usePhone, useStore } from "../kit";

export const panelBeside = deviceStore("panel-open", false);
const sheet = createStore(false);
/** Empty until a tab is chosen. A chat that lacks the chosen tab shows its first. */
export const panelTab = deviceStore("panel-tab", "");
/** What the tab is asked to open, such as the profile's "avatar". The tab clears it. */
export const panelAsked = createStore<string | null>(null);

function opening(): Store<boolean> {
  return matchMedia("(max-width: 720px)").matches ? sheet : panelBeside;
}

export function usePanelOpen(): boolean {
  return useStore(usePhone() ? sheet : panelBeside);
}

export function showPanel(tab?: string, asked: string | null = null): void {
  if (tab) panelTab.set(tab);
  panelAsked.set(asked);
  opening().set(true);
}

export function togglePanel(): void {
  const within = document.activeElement?.closest(".side-panel");
  opening().set(!opening().get());
  if (within)
    requestAnimationFrame(() =>
      document.querySelector<HTMLElement>(".chat .top-bar [aria-pressed]")?.focus(),
    );
}
