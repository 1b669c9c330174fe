/** Chooses between signing in, the first run and the window proper. */

import { Suspense, useEffect, useState } from "react";
import { useLocation } from "wouter";
import { useSidebar } from "../api";
import { signedOut } from "../api/call";
import { link } from "../api/watch";
import { Dialogs, Failed, Loading, type Problem, Toasts, TooltipProvider, useStore } from "../kit";
import { AddLinks } from "../machines/account/AddLinks";
import { lendZone } from "../usage/zone";
import { Boundary } from "./Boundary";
import { useDrops } from "./dropping";
import { Frame } from "./Frame";
import { LinkNotice } from "./LinkNotice";
import { Lobby } from "./Lobby";
import { later } from "./later";
import { SignedOut } from "./SignedOut";

const FirstRun = later(() => import("../first-run/FirstRun"), "FirstRun");
const Consent = later(() => import("../apps/Consent"), "Consent");

export function App({ signInProblem }: { signInProblem: Problem | null }) {
  const out = useStore(signedOut);
  return (
    <TooltipProvider delayDuration={500}>
      <Boundary>{out ? <SignedOut problem={signInProblem} /> : <SignedIn />}</Boundary>
    </TooltipProvider>
  );
}

function SignedIn() {
  const { loaded, error, agents, projects } = useSidebar();
  const [address] = useLocation();
  const down = useStore(link) === "down";
  // Once the window proper has shown, removing the last agent doesn't bring the first run back.
  const [begun, setBegun] = useState(false);
  if (loaded && !begun && (address !== "/" || agents.length || projects.length)) setBegun(true);
  useEffect(() => {
    // If it fails, the next window tries again.
    if (loaded) lendZone().catch(() => undefined);
  }, [loaded]);
  useDrops();
  const request = /^\/connect\/([\w-]+)$/.exec(address)?.[1];
  if (request) {
    return (
      <Suspense>
        <Consent request={request} />
      </Suspense>
    );
  }
  if (error) return <Failed error={error} onRetry={() => location.reload()} />;
  if (!loaded) return <Starting down={down} />;
  return (
    <>
      <Suspense>{begun ? <Frame /> : <FirstRun onSkip={() => setBegun(true)} />}</Suspense>
      <LinkNotice />
      <AddLinks />
      <Dialogs />
      <Toasts />
    </>
  );
}

function Starting({ down }: { down: boolean }) {
  if (down) {
    return (
      <Lobby
        mood="asleep"
        title="Waiting for Lookout"
        lead="It isn't answering. This page carries on by itself as soon as it does."
      />
    );
  }
  return (
    <div className="shell">
      <Loading />
    </div>
  );
}
