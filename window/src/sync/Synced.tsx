/** Around a page of settings that syncs: the button beside its title, and what waits for the user. */

import { CloudOff, RefreshCw } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { call, type OutputOf, useAction, useCall, useSidebar } from "../api";
import { age, Button, Callout, moment, PageExtras, Tooltip, toastError, useMinute } from "../kit";
import { Conflicts, ConflictsOn } from "./Conflicts";

type Status = OutputOf<"sync_status">;

export function Synced({ page, children }: { page: string; children: ReactNode }) {
  const several = useSidebar().machines.length > 1;
  const status = useCall("sync_status", several ? {} : null, { refreshOn: ["sync", "link"] }).data;
  const extras = status?.joined
    ? { beside: <SyncButton status={status} />, above: <Waiting status={status} page={page} /> }
    : {};
  return <PageExtras value={extras}>{children}</PageExtras>;
}

function SyncButton({ status: { connected, syncedAt } }: { status: Status }) {
  const sync = useAction(() => call("sync_now", {}).catch(toastError));
  // The button itself shows a link that is down, so a sync that nobody asked for fails quietly.
  useEffect(() => void call("sync_now", {}).catch(() => {}), []);
  useMinute();
  const words = syncedAt ? `Synced ${when(syncedAt)}` : "Not synced yet";
  return (
    <Tooltip label={connected ? "Sync with your other machines now" : "The control plane is out of reach"}>
      <Button
        variant="ghost"
        size="sm"
        icon={connected ? RefreshCw : CloudOff}
        busy={sync.busy}
        onClick={() => sync.run()}
      >
        {connected ? words : `Offline · ${words}`}
      </Button>
    </Tooltip>
  );
}

function when(time: string): string {
  const past = age(time);
  return past === "now" ? "just now" : /^\d+[mhd]$/.test(past) ? `${past} ago` : moment(time);
}

function Waiting({ status, page }: { status: Status; page: string }) {
  return (
    <>
      <Conflicts status={status} page={page} />
      {status.elsewhere
        .filter((each) => each.online)
        .map((each) => (
          <ConflictsOn key={each.name} machine={each.name} page={page} />
        ))}
      {status.failures
        .filter((each) => each.page === page)
        .map((each) => (
          <Callout key={each.title} tone="warning">
            {each.title} didn't sync. {each.why}
          </Callout>
        ))}
    </>
  );
}
