import { ChevronLeft, ChevronRight } from "lucide-react";
import { Suspense, useEffect, useRef } from "react";
import { Link } from "wouter";
import { machineOnScreen } from "../api/machine";
import { Loading, usePhone, useStore } from "../kit";
import { Missing, paths, TopBar } from "../shell";
import { Synced } from "../sync/Synced";
import { MachineChoice, MachineScope } from "./MachineScope";
import { SETTINGS_GROUPS, SETTINGS_PAGES } from "./pages";
import "./settings.css";

/** A phone shows the list of pages or one page. A wider screen shows both. */
export function SettingsScreen({ page }: { page?: string }) {
  const phone = usePhone();
  const open = SETTINGS_PAGES.find((each) => (page ? each.name === page : !phone));
  if (page && !open) return <Missing what="page" />;
  const shown = open && (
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
      <TopBar actions={open?.perMachine && <MachineChoice />}>
        <h1>
          {phone && open ? (
            <Link className="back" href={paths.settings()}>
              <ChevronLeft aria-hidden />
              Settings
            </Link>
          ) : (
            "Settings"
          )}
        </h1>
      </TopBar>
      <div className="settings">
        {!(phone && open) && <Pages open={open?.name} />}
        {open?.perMachine ? <MachineScope>{shown}</MachineScope> : shown}
      </div>
    </>
  );
}

function Pages({ open }: { open?: string }) {
  const list = useRef<HTMLElement>(null);
  useEffect(() => {
    if (open)
      list.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
  }, [open]);
  // The links carry the machine on screen.
  useStore(machineOnScreen);
  return (
    <nav ref={list} className="settings-pages" aria-label="Settings">
      {Object.entries(SETTINGS_GROUPS).map(([title, pages]) => (
        <div key={title}>
          <p>{title}</p>
          <ul aria-label={title}>
            {pages.map(({ name, label, icon: Icon }) => (
              <li key={name}>
                <Link href={paths.settings(name)} aria-current={name === open ? "page" : undefined}>
                  <Icon aria-hidden />
                  {label}
                  {!open && <ChevronRight size={14} aria-hidden />}
                </Link>
              </li>
            ))}
          </ul>
        </div>
      ))}
    </nav>
  );
}
