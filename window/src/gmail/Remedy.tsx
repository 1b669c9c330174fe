/** Under an account's row in a chat's connectors: the way to have it run there. */

import { call } from "../api";
import type { ConnectorRow } from "../api/operations.gen";
import { SignInProgress } from "../connectors/BrowserSignIn";
import { attempt, Button } from "../kit";
import { link, SIGN_IN } from "./linking";
import { accountName, sayTraining, useTraining } from "./Training";
import "./gmail.css";

export function Remedy({ row, chat }: { row: ConnectorRow; chat?: string }) {
  if (row.state === "needs_sign_in") {
    return (
      <div className="stack gmail-remedy">
        <Button size="sm" onClick={() => link(row.id)}>
          Sign in again
        </Button>
        <SignInProgress subject={SIGN_IN} name="Google" />
      </div>
    );
  }
  return chat && ["may_train", "runtime_mail_off"].includes(row.state) ? (
    <OffForThisModel chat={chat} />
  ) : null;
}

function OffForThisModel({ chat }: { chat: string }) {
  const { data } = useTraining(chat);
  if (!data?.chat) return null;
  const { accounts, chat: here } = data;
  const { agent } = here;
  return (
    <div className="stack gmail-remedy">
      {here.code === "may_train" && (
        <p className="row-description">Turn training off there first, then say so:</p>
      )}
      {here.code === "may_train" &&
        accounts.map((each) => (
          <Button key={each.name} size="sm" onClick={() => sayTraining(each, true)}>
            Training is off at {accounts.length > 1 ? accountName(each) : "the provider"}
          </Button>
        ))}
      {here.code === "runtime_mail_off" && agent && (
        <Button size="sm" onClick={() => attempt(call("set_runtime_mail", { agent, on: true }))}>
          Give this agent's runtimes mail
        </Button>
      )}
    </div>
  );
}
