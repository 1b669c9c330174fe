/** Which models may have mail, and the two switches that only the user can turn. */

import { call, useCall } from "../api";
import type { AccountTraining } from "../api/operations.gen";
import { attempt, Card, Group, Loaded, Row, Switch } from "../kit";
import { providerName } from "../models/models";

export const useTraining = (chat?: string) =>
  useCall("training", { chat }, { refreshOn: ["models", "runtimes"] });

export const accountName = ({ provider, account }: AccountTraining) =>
  providerName(provider) + (account === "default" ? "" : ` (${account})`);

export const sayTraining = ({ provider, account }: AccountTraining, off: boolean) =>
  attempt(call("set_training", { provider, account, off }));

function basisOf({ basis, mayTrain, runtime }: AccountTraining) {
  if (basis === "local") return "Gets mail: it runs on this machine.";
  if (basis === "terms")
    return "Gets mail: its API terms rule out training, unless you opted in to share data.";
  if (basis === "unknown") return "Gets no mail: Lookout can't tell whether it trains.";
  if (mayTrain) return "Gets no mail: you said that it may train.";
  return `Gets mail${runtime ? " for agents that allow runtimes" : ""}: you said that training is off.`;
}

export function Training() {
  return (
    <Group
      title="Training is off at the provider"
      description="Mail goes only to the accounts that are on here. Turn one on once you have turned training off there."
    >
      <Card>
        <Loaded answer={useTraining()} rows={1}>
          {({ accounts }) =>
            accounts.length ? (
              accounts.map((each) => (
                <Row key={each.name} title={accountName(each)} description={basisOf(each)}>
                  <Switch checked={!each.mayTrain} onChange={(off) => sayTraining(each, off)} />
                </Row>
              ))
            ) : (
              <Row title="No provider yet" description="Add one under Models." />
            )
          }
        </Loaded>
      </Card>
    </Group>
  );
}

/** Drawn only where there is mail to give. */
export function RuntimeMail({ agent }: { agent: string }) {
  const linked = useCall("gmail", {}, { refreshOn: ["connectors"] }).data?.accounts.length;
  const mail = useCall("runtime_mail", { agent }, { refreshOn: ["connectors"] }).data;
  if (!(mail && (linked || mail.on))) return null;
  return (
    <Card>
      <Row
        title="Give mail to external runtimes"
        description="A runtime keeps its own copy of the conversation. Its training must be off too."
      >
        <Switch checked={mail.on} onChange={(on) => attempt(call("set_runtime_mail", { agent, on }))} />
      </Row>
    </Card>
  );
}
