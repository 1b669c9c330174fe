import { Suspense, useEffect, useRef } from "react";
import { Link } from "wouter";
import { machineOnScreen } from "../api/machine";
import { Loading, useStore } from "../kit";
import { Missing, paths, TopBar } from "../shell";
import { Synced } from "../sync/Synced";
import { MachineScope } from "./MachineScope";
import { SETTINGS_PAGES } from "./pages";
import "./settings.css";

export function SettingsScreen({ page }: { page?: string }) {
  const open = page ? SETTINGS_PAGES.find((each) => each.name === page) : SETTINGS_PAGES[0];
  const list = useRef<HTMLElement>(null);
  useEffect(() => {
    if (open)
      list.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [open]);
  // The links carry the machine on screen.
  useStore(machineOnScreen);
  if (!open) return <Missing what="page" />;
  const shown = (
    <Suspense fallback={<Loading />}>
      {open.synced ? (
        <Synced key={open.name} page={open.name}>
          <open.Page />
        </Synced>
      ) : (
        <open.Page />
      )}
    </Suspense>
  );
  return (
    <>
      <TopBar>
        <h1>Settings</h1>
      </TopBar>
      <div className="settings">
        <nav ref={list} className="settings-pages" aria-label="Settings">
          {SETTINGS_PAGES.map((each) => (
            <Link
              key={each.name}
              href={paths.settings(each.name)}
              aria-current={each === open ? "page" : undefined}
            >
              <each.icon aria-hidden />
              {each.label}
            </Link>
          ))}
        </nav>
        {open.perMachine ? <MachineScope>{shown}</MachineScope> : shown}
      </div>
    </>
  );
}
