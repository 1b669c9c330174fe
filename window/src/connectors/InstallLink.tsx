/** /mcp/install: opens the add form on what the link names, and takes the link out of the address and the history. */

import { useEffect } from "react";
import { call } from "../api";
import { attempt } from "../kit";
import { navigate } from "../shell/routes";
import { EVERYWHERE, openAddForm } from "./AddDialog";
import { connectorsPath } from "./reading";

export function InstallLink() {
  useEffect(() => {
    if (!location.pathname.startsWith("/mcp/install")) return;
    // The installed app is handed a `web+lookout:` link whole. Browsers give a web app no other kind of scheme.
    const handed = new URLSearchParams(location.search).get("link")?.replace(/^web\+/, "");
    const config = handed ?? `/mcp/install?${location.search.slice(1)}`;
    navigate(connectorsPath({}), { replace: true });
    attempt(async () => {
      const { connectors, link } = await call("preview_connectors", { config });
      if (!link)
        throw { code: "invalid_config", message: "That isn't an install link.", next: "Nothing was added." };
      openAddForm(EVERYWHERE, connectors[0]);
    });
  }, []);
  return null;
}
