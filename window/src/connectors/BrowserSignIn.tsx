/** A sign-in on another site's page, from the click to its end. It goes on while the user is on other screens. */

import { useState } from "react";
import { call, useAction, watch } from "../api";
import type { SignInStarted } from "../api/operations.gen";
import {
  attempt,
  Button,
  Card,
  createStore,
  Field,
  Fold,
  Form,
  Input,
  type Problem,
  problemOf,
  Refusal,
  Spinner,
  toast,
  useStore,
} from "../kit";
import "./connectors.css";

interface Going {
  /** Left out until the host has found the page. */
  started?: SignInStarted;
  failed?: Problem;
  stop?(): void;
}

const going = createStore<Record<string, Going | undefined>>({});
const put = (subject: string, now?: Going) => going.set({ ...going.get(), [subject]: now });

export const useSigningIn = (subject: string) => useStore(going)[subject];

export function forgetFailure(subject: string): void {
  if (going.get()[subject]?.failed) put(subject);
}

/** Call it straight from the click: a browser opens a tab only then. `start` is given the window's address. */
export async function signInWithBrowser(subject: string, start: (origin: string) => Promise<SignInStarted>) {
  going.get()[subject]?.stop?.();
  put(subject, {});
  const tab = window.open("", "_blank");
  if (tab) tab.opener = null;
  try {
    const started = await start(location.origin);
    tab?.location.replace(started.url);
    put(subject, { started, stop: follow(subject, started) });
  } catch (error) {
    tab?.close();
    put(subject, { failed: problemOf(error) });
  }
}

function follow(subject: string, { signIn, machine }: SignInStarted) {
  return watch(
    "watch_sign_in_return",
    { signIn, machine },
    {
      onEvent({ state, message, next }) {
        if (state === "failed") put(subject, { failed: { code: "sign_in_failed", message, next } });
        if (state !== "done") return;
        put(subject);
        toast(message);
      },
      onError: (failed) => put(subject, { failed }),
    },
  );
}

/** "Waiting for NAME", with Cancel and the way out for a browser that can't come back; or why it failed. */
export function SignInProgress({ subject, name }: { subject: string; name: string }) {
  const { started, failed, stop } = useSigningIn(subject) ?? {};
  if (!started) return <Refusal error={failed} />;
  function cancel({ signIn, machine }: SignInStarted) {
    stop?.();
    put(subject);
    attempt(call("cancel_sign_in", { signIn, machine }));
  }
  return (
    <Card padded className="stack">
      <div className="inline signing-in">
        <Spinner />
        <p role="status">
          Waiting for {name}.{" "}
          <a href={started.url} target="_blank" rel="noreferrer">
            Open its page
          </a>
        </p>
        <Button size="sm" onClick={() => cancel(started)}>
          Cancel
        </Button>
      </div>
      <Fold title="Ended on a page that doesn't load?">
        <PasteBack {...started} />
      </Fold>
    </Card>
  );
}

function PasteBack({ returnsTo, machine }: SignInStarted) {
  const [address, setAddress] = useState("");
  const finish = useAction(() => call("finish_sign_in", { address, machine }));
  return (
    <Form action="Finish sign-in" submit={finish} disabled={!address.trim()}>
      <Field
        label="That page's address"
        hint={`Copy all of it. It starts with ${new URL(returnsTo).origin}.`}
      >
        <Input value={address} spellCheck={false} onChange={(event) => setAddress(event.target.value)} />
      </Field>
    </Form>
  );
}
