import { X } from "lucide-react";
import { Suspense, useEffect, useRef } from "react";
import { useOpen } from "../chats/context";
import { deviceStore, IconButton, Loading, Resizer, Tabs, usePhone, useStore } from "../kit";
import { panelTab, togglePanel } from "./state";
import { panelTabs } from "./tabs";
import "./panel.css";

const WIDTH = { least: 300, usual: 380, most: 900 };
const panelWidth = deviceStore("panel-width", WIDTH.usual);

export function SidePanel() {
  const open = useOpen();
  const [width, chosen, phone] = [useStore(panelWidth), useStore(panelTab), usePhone()];
  const tabs = panelTabs.filter((tab) => tab.when?.(open) ?? true);
  const tab = tabs.find((each) => each.value === chosen) ?? tabs[0];
  const panel = useRef<HTMLElement>(null);
  useEffect(() => {
    if (phone) panel.current?.querySelector<HTMLElement>("[role=tab][aria-selected=true]")?.focus();
  }, [phone]);
  if (!tab) return null;
  return (
    <aside ref={panel} className="side-panel" aria-label="Side panel" style={phone ? undefined : { width }}>
      {!phone && (
        <Resizer
          label="Width of the side panel"
          edge="left"
          width={width}
          min={WIDTH.least}
          max={WIDTH.most}
          onChange={panelWidth.set}
          onReset={() => panelWidth.set(WIDTH.usual)}
        />
      )}
      <Tabs
        label="Side panel"
        tabs={tabs}
        value={tab.value}
        onChange={panelTab.set}
        actions={<IconButton icon={X} label="Close the panel" onClick={togglePanel} />}
      >
        <Suspense fallback={<Loading />}>
          <tab.Content />
        </Suspense>
      </Tabs>
    </aside>
  );
}
