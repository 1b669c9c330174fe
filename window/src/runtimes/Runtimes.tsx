/** Each runtime with its next move: install it, use it, or sign in. Settings and first run share it. */

import { Download, Info, LogIn, RefreshCw, SquareTerminal, Trash2 } from "lucide-react";
import { call, useAction, useCall } from "../api";
import type { RuntimeView } from "../api/operations.gen";
import { Badge, Button, Card, confirm, Loaded, MoreMenu, Refusal, Row, Words } from "../kit";
import { countOf } from "../models/ProviderRow";
import { showWhatHolds } from "./Holds";
import { signIn } from "./signIn";

export function useRuntimes(wanted = true) {
  return useCall("runtimes", wanted ? {} : null, { refreshOn: ["models"] });
}

export function Runtimes({ only = () => true }: { only?(runtime: RuntimeView): boolean }) {
  return (
    <Loaded answer={useRuntimes()}>
      {({ runtimes }) =>
        runtimes.some(only) && (
          <Card>
            {runtimes.filter(only).map((runtime) => (
              <RuntimeRow key={runtime.name} runtime={runtime} />
            ))}
          </Card>
        )
      }
    </Loaded>
  );
}

function describe({ state, plan, problem, models, preset, command }: RuntimeView): string {
  if (state === "installing") return "Installing with npm, which can take a few minutes";
  if (problem) return problem.code === "sign_in" ? problem.message : `${problem.message} ${problem.next}`;
  const pays = plan
    ? `On your ${plan} plan`
    : preset
      ? "On the providers that it signs in to"
      : command?.join(" ");
  const standing = {
    missing: "Not installed",
    found: "Found on this machine",
    added: models && countOf(models),
  };
  return [standing[state], pays].filter(Boolean).join(" · ");
}

function RuntimeRow({ runtime }: { runtime: RuntimeView }) {
  const { name, title, state, added, preset, problem } = runtime;
  const action = useAction(async (first?: "install_runtime" | "add_runtime") => {
    if (first) await call(first, { name });
    const checked = await call("check_runtime", { name });
    if (first && checked.problem?.code === "sign_in" && checked.signIn) signIn(checked);
  });
  const removal = useAction(async () => {
    const body = "Chats on it will need another model. Its program and its sign-in stay on this machine.";
    if (await confirm({ title: `Remove ${title}?`, body, action: "Remove", danger: true }))
      await call("remove_runtime", { name });
  });
  const busy = action.busy || state === "installing";
  const move = (words: string, act: () => void, link = " ") => (
    <Button busy={busy} aria-label={words + link + title} onClick={act}>
      {words}
    </Button>
  );
  const items = [
    ...(runtime.signIn ? [{ label: "Sign in", icon: LogIn, onSelect: () => signIn(runtime) }] : []),
    { label: "Check again", icon: RefreshCw, onSelect: () => action.run() },
    ...(preset
      ? [{ label: "Install the latest", icon: Download, onSelect: () => action.run("install_runtime") }]
      : []),
    { label: "What holds here", icon: Info, onSelect: () => showWhatHolds(runtime) },
    { label: "Remove", icon: Trash2, danger: true, onSelect: () => removal.run() },
  ];
  const signedOut = problem?.code === "sign_in" && runtime.signIn;
  const badge = state === "added" && !signedOut && (
    <Badge tone={busy ? "neutral" : problem ? "danger" : "success"}>
      {busy ? "Checking" : problem ? "Not working" : "Added"}
    </Badge>
  );
  return (
    <>
      <Row
        icon={SquareTerminal}
        title={
          <>
            {title}
            {badge}
          </>
        }
        description={<Words text={describe(runtime)} />}
      >
        {preset &&
          (state === "missing" || state === "installing") &&
          move("Install", () => action.run("install_runtime"))}
        {state === "found" && move("Use", () => action.run("add_runtime"))}
        {state === "added" && signedOut && move("Sign in", () => signIn(runtime), " to ")}

        {added && <MoreMenu of={title} items={items} />}
      </Row>
      <Refusal error={action.error ?? removal.error} />
    </>
  );
}
