/** The cards over the message box that ask for a password, a one-time code, or leave to fill a login. */

import { LockKeyhole } from "lucide-react";
import { type FormEvent, useState } from "react";
import { call, type OutputOf, useAction, useCall } from "../api";
import { useChat } from "../chats/context";
import { Button, Field, Input, Refusal, Switch } from "../kit";
import "./browser.css";

type Card = OutputOf<"login_cards">["cards"][number];

export function LoginCards() {
  const { data } = useCall("login_cards", { chat: useChat().chat }, { refreshOn: ["logins"] });
  return data?.cards.map((card) => <LoginCard key={card.card} card={card} />);
}

/** A real form, with the fields that password managers look for. */
function LoginCard({ card }: { card: Card }) {
  const [username, setUsername] = useState(card.username);
  const [password, setPassword] = useState("");
  const [autoFill, setAutoFill] = useState(false);
  const answer = useAction((action: "save" | "once" | "skip") =>
    call("answer_login", { card: card.card, action, username, password, autoFill }),
  );
  const saves = card.kind === "save" && card.agent !== null;
  const empty = card.kind !== "fill" && !password;
  function submit(event: FormEvent) {
    event.preventDefault();
    answer.run(saves ? "save" : "once");
  }
  return (
    <form className="over-box asking login-card" aria-label={card.title} onSubmit={submit}>
      <div className="over-head">
        <LockKeyhole aria-hidden />
        <strong className="over-words" role="alert">
          {card.title}
        </strong>
      </div>
      {card.kind !== "fill" && (
        <div className="login-fields">
          {card.kind === "save" && (
            <Field label="Username">
              <Input
                name="username"
                autoComplete="username"
                autoCapitalize="off"
                spellCheck={false}
                value={username}
                onChange={(e) => setUsername(e.target.value)}
              />
            </Field>
          )}
          <Field label={card.kind === "code" ? "Code" : "Password"}>
            <Input
              {...(card.kind === "code"
                ? { name: "code", autoComplete: "one-time-code" }
                : { name: "password", autoComplete: "current-password", type: "password" })}
              autoCapitalize="off"
              spellCheck={false}
              value={password}
              onChange={(event) => setPassword(event.target.value)}
            />
          </Field>
        </div>
      )}
      {card.kind === "save" && (
        <p className="field-hint">
          It is typed only into {card.origin}. Your password manager sees Lookout's address here, so search it
          for that site.
        </p>
      )}
      <div className="login-moves">
        {(saves || card.kind === "fill") && (
          <span className="inline">
            <Switch aria-label="Auto fill" checked={autoFill} onChange={setAutoFill} />
            <span aria-hidden>Auto fill</span>
          </span>
        )}
        <Button size="sm" onClick={() => answer.run("skip")}>
          {card.kind === "fill" ? "Deny" : "Skip"}
        </Button>
        {saves && (
          <Button size="sm" disabled={empty} onClick={() => answer.run("once")}>
            Use once
          </Button>
        )}
        <Button size="sm" type="submit" variant="primary" disabled={empty} busy={answer.busy}>
          {saves ? "Save" : card.kind === "fill" ? "Allow once" : "Use once"}
        </Button>
      </div>
      <Refusal error={answer.error} />
    </form>
  );
}
