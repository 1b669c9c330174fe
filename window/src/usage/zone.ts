/** A server that stands alone keeps UTC, and has no machine of the user's to learn their time from. */

import { call } from "../api";
import { deviceStore, toast } from "../kit";
import { navigate, paths } from "../shell/routes";

const NOWHERE = ["UTC", "Etc/UTC"];
const lent = deviceStore("lent-zone", false);

/** Once for each device, and never over a zone that the user chose or that a machine of theirs has. */
export async function lendZone(): Promise<void> {
  const here = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (lent.get() || NOWHERE.includes(here)) return;
  const { zone, chosen } = await call("time_zone", {});
  if (!chosen && NOWHERE.includes(zone)) {
    await call("set_time_zone", { zone: here });
    toast(`Your time zone is now ${here.replaceAll("_", " ")}`, {
      detail: "New routines and daily limits go by it.",
      action: { label: "Change", onSelect: () => navigate(paths.settings("usage")) },
    });
  }
  lent.set(true);
}
