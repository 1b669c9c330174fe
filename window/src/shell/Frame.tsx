/** The sidebar beside the screen, and the shortcuts that work everywhere. */

import { Suspense, useEffect, useRef } from "react";
import { useLocation, useSearch } from "wouter";
import { useSidebar } from "../api";
import { attempt, Button, Loading, Modal, Resizer, usePhone, useStore } from "../kit";
import { openPalette } from "../search/Palette";
import { newAgent } from "../sidebar/actions";
import { Rail } from "../sidebar/Rail";
import { Sidebar } from "../sidebar/Sidebar";
import { needsYou } from "../sidebar/status";
import { Boundary } from "./Boundary";

import { drawerOpen, SIDEBAR, sidebarWidth } from "./looks";
import { newChatHere, stepThroughSidebar } from "./moves";
import { isRail, setRail, useRail, wideSidebar } from "./room";
import { navigate, paths } from "./routes";
import { showShortcuts } from "./ShortcutSheet";
import { Screens } from "./screens";
import { useShortcut } from "./shortcuts";

export function Frame() {
  const [address] = useLocation();
  const screen = useRef<HTMLElement>(null);

  useShortcut("search", openPalette);
  useShortcut("newChat", newChatHere);
  useShortcut("newAgent", () => attempt(newAgent()));
  useShortcut("previous", () => stepThroughSidebar(-1));
  useShortcut("next", () => stepThroughSidebar(1));
  useShortcut("sidebar", () => setRail(!isRail()));
  useShortcut("settings", () => navigate(paths.settings()));
  useShortcut("shortcuts", showShortcuts);
  return (
    <div className="shell">
      <Title address={address} />
      <Button className="skip-link" onClick={() => screen.current?.focus()}>
        Skip the sidebar
      </Button>
      {usePhone() ? <Drawer /> : <Column />}
      <main ref={screen} className="screen" tabIndex={-1}>
        <Boundary address={address}>
          <Suspense fallback={<Loading />}>
            <Screens />
          </Suspense>
        </Boundary>
      </main>
    </div>
  );
}

function Column() {
  const narrow = useRail();
  const width = narrow ? SIDEBAR.rail : wideSidebar();
  // Nothing lies between the rail and the least width. A key's step crosses that gap in one go.
  const gap = SIDEBAR.least - SIDEBAR.rail;
  function resize(to: number) {
    const toRail = to < SIDEBAR.rail + gap / 2;
    if (!toRail) sidebarWidth.set(Math.max(SIDEBAR.least, to));
    setRail(toRail);
  }
  return (
    <div className="side-column" style={{ width }}>
      {narrow ? <Rail /> : <Sidebar />}
      <Resizer
        label="Sidebar width"
        edge="right"
        width={width}
        min={SIDEBAR.rail}
        max={SIDEBAR.most}
        step={width <= SIDEBAR.least ? gap : undefined}
        onChange={resize}
        onReset={() => resize(SIDEBAR.usual)}
      />
    </div>
  );
}

function Drawer() {
  const address = `${useLocation()[0]}?${useSearch()}`;
  const close = () => drawerOpen.set(false);
  // biome-ignore lint/correctness/useExhaustiveDependencies: going anywhere closes it
  useEffect(close, [address]);
  return (
    useStore(drawerOpen) && (
      <Modal title="Sidebar" className="drawer" onClose={close}>
        <Sidebar onClose={close} />
      </Modal>
    )
  );
}

/** The tab's title: what is open, after a count of what waits to be read or answered. */
function Title({ address }: { address: string }) {
  const { agents, chats } = useSidebar();
  const waiting = [...agents, ...chats].filter((row) => !row.archived && (row.unread || needsYou(row)));
  const count = new Set(waiting.map((row) => row.chat)).size;
  const open =
    agents.find((agent) => address === paths.agent(agent.agent) || address === paths.chat(agent.chat))
      ?.name ?? chats.find((chat) => address === paths.chat(chat.chat))?.title;
  useEffect(() => {
    document.title = `${count ? `(${count}) ` : ""}${open ? `${open} · ` : ""}Lookout`;
    navigator.setAppBadge?.(count).catch(() => {});
  }, [count, open]);
  return null;
}
