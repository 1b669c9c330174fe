import { PanelLeft } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton, usePhone } from "../kit";
import { drawerOpen } from "./looks";
import "./shell.css";

/** The bar at the top of every screen. On a phone it opens the sidebar. */
export function TopBar({ children, actions }: { children?: ReactNode; actions?: ReactNode }) {
  return (
    <header className="top-bar">
      {usePhone() && (
        <IconButton icon={PanelLeft} label="Open the sidebar" onClick={() => drawerOpen.set(true)} />
      )}
      <div className="top-bar-title">{children}</div>
      {actions && <div className="top-bar-actions">{actions}</div>}
    </header>
  );
}
