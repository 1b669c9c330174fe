import { Smartphone, Terminal } from "lucide-react";
import { useState } from "react";
import { Refused, useAction } from "../api";
import { Button, Card, Field, Input, type Problem, Refusal, Row, Words } from "../kit";
import { Lobby } from "./Lobby";
import { codeIn, signIn } from "./signIn";

const NOT_A_LINK = {
  code: "invalid_input",
  message: "That isn't a sign-in link.",
  next: "Paste the whole link, to its end.",
};

/** `problem` is why the link that opened the page didn't work. */
export function SignedOut({ problem }: { problem: Problem | null }) {
  const [pasted, setPasted] = useState("");
  // An installed app has no address bar, and on an iPhone doesn't share the browser's cookies.
  const enter = useAction(async () => {
    const code = codeIn(pasted);
    if (!code) throw new Refused(NOT_A_LINK);
    await signIn(code);
    location.reload();
  });
  return (
    <Lobby
      mood="asleep"
      title="Sign in to Lookout"
      lead="Open a link from Lookout on this device. Each link works once."
    >
      <Refusal error={enter.error ?? problem} />
      <Card>
        <Row
          icon={Terminal}
          title="On the machine that runs Lookout"
          description={<Words text="Run `lookout` in a terminal. It opens this window, signed in." />}
        />
        <Row
          icon={Smartphone}
          title="From a device that is signed in"
          description="Open Settings, then Devices, for a link or a QR code."
        />
      </Card>
      <Card padded>
        <form
          className="stack"
          onSubmit={(event) => {
            event.preventDefault();
            enter.run();
          }}
        >
          <Field label="Sign-in link">
            <Input
              placeholder="Paste it here"
              value={pasted}
              onChange={(event) => setPasted(event.target.value)}
            />
          </Field>
          <Button type="submit" variant="primary" busy={enter.busy} disabled={!pasted.trim()}>
            Sign in
          </Button>
        </form>
      </Card>
    </Lobby>
  );
}
