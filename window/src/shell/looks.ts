/** How the window looks on this device. */

import { createStore, deviceStore } from "../kit";

export type Theme = "system" | "light" | "dark";
export const SIDEBAR = { rail: 64, least: 200, usual: 272, most: 440 };

export const theme = deviceStore<Theme>("theme", "system");
export const sidebarWidth = deviceStore("sidebar-width", SIDEBAR.usual);
export const sidebarNarrow = deviceStore("sidebar-narrow", false);
export const drawerOpen = createStore(false);

function applyTheme(): void {
  const chosen = theme.get();
  document.documentElement.dataset.theme = chosen;
  // The first of these that matches tints a phone's status bar.
  const [light, dark] = document.querySelectorAll<HTMLMetaElement>("meta[name=theme-color]");
  if (!light || !dark) return;
  light.media = { system: "(prefers-color-scheme: light)", light: "all", dark: "not all" }[chosen];
  dark.media = "all";
}

applyTheme();
theme.subscribe(applyTheme);
