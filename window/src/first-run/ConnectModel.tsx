import { KeyRound, Laptop, Plus, RefreshCw, Server, SquareTerminal } from "lucide-react";
import { useState } from "react";
import { type Answer, call, type OutputOf, useCall } from "../api";
import { attempt, Button, Card, Empty, Loaded, Refusal, Row, Tabs } from "../kit";
import { ModelPicker } from "../models/ModelPicker";
import { type Models, providerName, useModels } from "../models/models";
import { KeyForm, ServerForm, useAddProvider } from "../models/ProviderForm";
import { countOf, ProviderRow } from "../models/ProviderRow";
import { Runtimes } from "../runtimes/Runtimes";

const WAYS = [
  { value: "key", label: "API key", icon: KeyRound },
  { value: "plan", label: "Subscription", icon: SquareTerminal },
  { value: "local", label: "Local", icon: Laptop },
  { value: "server", label: "Other server", icon: Server },
] as const;

type Found = Answer<OutputOf<"find_local_servers">>;

export function ConnectModel() {
  const local = useCall("find_local_servers", {});
  return <Loaded answer={useModels()}>{(models) => <Connections models={models} local={local} />}</Loaded>;
}

function Connections({ models, local }: { models: Models; local: Found }) {
  const [adding, setAdding] = useState(false);
  const [way, setWay] = useState<(typeof WAYS)[number]["value"]>("key");
  const added = () => setAdding(false);
  const add = useAddProvider(added);
  const servers = (local.data?.servers ?? []).filter(
    (server) => !server.added && !models.providers.some(({ name }) => name === server.name),
  );
  return (
    <>
      <Runtimes only={({ added, state }) => added || state === "found"} />
      {(models.default || models.providers.length + servers.length > 0) && (
        <Card>
          {models.providers.map((provider) => (
            <ProviderRow key={provider.name} provider={provider} models={models.models} />
          ))}
          {servers.map(({ name, baseUrl, models }) => (
            <Row
              key={name}
              icon={Laptop}
              title={providerName(name)}
              description={`Running on this machine · ${countOf(models.length)}`}
            >
              <Button
                busy={add.busy}
                aria-label={`Connect ${providerName(name)}`}
                onClick={() => add.run({ name, baseUrl })}
              >
                Connect
              </Button>
            </Row>
          ))}
          {models.default && (
            <Row title="Start with">
              <ModelPicker
                model={models.default}
                unset={false}
                onChange={({ model }) => attempt(call("configure_models", { default: model }))}
              />
            </Row>
          )}
        </Card>
      )}
      <Refusal error={add.error} />
      {models.default && !adding ? (
        <Button variant="ghost" icon={Plus} onClick={() => setAdding(true)}>
          Connect another
        </Button>
      ) : (
        <Card padded>
          <Tabs label="Kind of provider" className="provider-tabs" tabs={WAYS} value={way} onChange={setWay}>
            {way === "key" && <KeyForm onAdded={added} />}
            {way === "plan" && <Runtimes only={({ added, state }) => !added && state !== "found"} />}
            {way === "local" && <LocalServers local={local} />}
            {way === "server" && <ServerForm onAdded={added} />}
          </Tabs>
        </Card>
      )}
    </>
  );
}

function LocalServers({ local }: { local: Found }) {
  const again = (
    <Button icon={RefreshCw} busy={local.loading} onClick={local.reload}>
      Look again
    </Button>
  );
  return (
    <Loaded answer={local}>
      {({ servers }) => (
        <Empty
          icon={Laptop}
          title={servers.length ? "What is running is listed above" : "No local server is running"}
          action={again}
        >
          Lookout looks for Ollama, LM Studio and llama.cpp on their usual ports.
        </Empty>
      )}
    </Loaded>
  );
}
