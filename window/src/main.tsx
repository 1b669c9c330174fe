import "./kit/base.css";
import { createRoot } from "react-dom/client";
import { call } from "./api";
import { signedOut } from "./api/call";
import { followSidebar } from "./api/sidebar";
import { problemOf } from "./kit";
import { App } from "./shell/App";
import { codeIn, signIn, takeCode } from "./shell/signIn";

async function start() {
  const code = takeCode();
  // A link that was already used is no trouble to a device that is signed in.
  const problem = code ? await signIn(code).then(() => null, problemOf) : null;
  if (!code || problem) await call("status", {}).catch(() => {});
  if (!signedOut.get()) followSidebar();
  createRoot(document.getElementById("root") as HTMLElement).render(<App signInProblem={problem} />);
}

// A link pasted over this page's own address changes only the hash, and loads nothing.
addEventListener("hashchange", () => codeIn(location.hash) && location.reload());
// Without a worker, as over plain HTTP, the window lacks only its offline page.
navigator.serviceWorker?.register("/worker.js").catch(() => {});
start();
