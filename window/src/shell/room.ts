/** In a narrow window there is no room for the sidebar, a chat and its panel. The sidebar gives way, as its rail. */

import { useSyncExternalStore } from "react";
import { useLocation } from "wouter";
import { useStore } from "../kit";
import { panelBeside } from "../panel/state";
import { SIDEBAR, sidebarNarrow, sidebarWidth } from "./looks";

/** The least widths of a chat and of the panel, together. */
const CHAT_AND_PANEL = 700;

export function wideSidebar(): number {
  return Math.min(SIDEBAR.most, Math.max(SIDEBAR.least, sidebarWidth.get()));
}

function isCrowded(): boolean {
  const inChat = /^\/(agent|chat)\//.test(location.pathname);
  return inChat && panelBeside.get() && innerWidth - wideSidebar() < CHAT_AND_PANEL;
}

export function isRail(): boolean {
  return sidebarNarrow.get() || isCrowded();
}

/** Asked for outright, a wide sidebar takes the panel's room. */
export function setRail(rail: boolean): void {
  if (!rail && isCrowded()) panelBeside.set(false);
  sidebarNarrow.set(rail);
}

function onResize(listener: () => void) {
  addEventListener("resize", listener);
  return () => removeEventListener("resize", listener);
}

export function useRail(): boolean {
  useLocation();
  useStore(sidebarNarrow);
  useStore(sidebarWidth);
  useStore(panelBeside);
  return useSyncExternalStore(onResize, isRail);
}
