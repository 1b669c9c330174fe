import { KeyRound, Plug, Plus, RefreshCw, Server, Trash2 } from "lucide-react";
import { useState } from "react";
import { call } from "../api";
import {
  attempt,
  Button,
  Card,
  confirm,
  Dialog,
  Empty,
  Group,
  Loaded,
  MoreMenu,
  openDialog,
  Row,
  SettingsPage,
  Tabs,
  toast,
} from "../kit";
import { ModelPicker } from "../models/ModelPicker";
import { loadModels, type Models, modelName, providerName, useModels } from "../models/models";
import { KeyForm, ServerForm } from "../models/ProviderForm";
import { countOf, ProviderRow } from "../models/ProviderRow";
import { AccountsDialog } from "../usage/Accounts";
import { ModelFacts } from "./ModelFacts";

const WAYS = [
  { value: "key", label: "API key", icon: KeyRound },
  { value: "server", label: "Local or other server", icon: Server },
] as const;

export function ModelsPage() {
  const answer = useModels();
  const add = (
    <Button icon={Plus} onClick={() => openDialog((close) => <AddProvider close={close} />)}>
      Add a provider
    </Button>
  );
  return (
    <SettingsPage title="Models" description="What your agents and chats think with.">
      <Group title="Providers" actions={add}>
        <Card>
          <Loaded answer={answer}>{(data) => <Providers {...data} />}</Loaded>
        </Card>
      </Group>
      {answer.data?.default && <Defaults {...answer.data} />}
      {!!answer.data?.models.length && <ModelFacts models={answer.data.models} />}
    </SettingsPage>
  );
}

function Providers({ providers, models }: Models) {
  if (!providers.length) {
    return (
      <Empty icon={Plug} title="No provider yet">
        Add a key or a server, and your agents can start.
      </Empty>
    );
  }
  return providers.map((provider) => {
    const fixed = provider.source === "environment";
    const items = [
      {
        label: "Accounts",
        icon: KeyRound,
        hint: String(provider.accounts.length),
        onSelect: () => openDialog((close) => <AccountsDialog provider={provider.name} close={close} />),
      },
      { label: "Check again", icon: RefreshCw, onSelect: loadModels },
      {
        label: "Remove",
        icon: Trash2,
        danger: true,
        disabled: fixed,
        hint: fixed ? "Set by a variable" : undefined,
        onSelect: () => remove(provider.name),
      },
    ];
    return (
      <ProviderRow key={provider.name} provider={provider} models={models}>
        <MoreMenu of={providerName(provider.name)} items={items} />
      </ProviderRow>
    );
  });
}

async function remove(name: string) {
  const body = "Its key is deleted. Chats and agents that use its models will need another.";
  if (
    await confirm({ title: `Remove ${providerName(name)}?`, body, action: "Remove provider", danger: true })
  ) {
    await call("remove_provider", { name });
  }
}

function Defaults(choices: Models) {
  const choose = (role: "default" | "helper") => (choice: { model: string | null }) =>
    attempt(call("configure_models", { [role]: choice.model }));
  return (
    <Group title="Defaults">
      <Card>
        <Row title="Default model" description="For agents and chats that pick none.">
          <ModelPicker
            label="Default model"
            model={choices.defaultChosen ? choices.default : null}
            unset={
              choices.defaultChosen || !choices.default
                ? "Let Lookout pick"
                : `Lookout's pick (${modelName(choices.default)})`
            }
            onChange={choose("default")}
          />
        </Row>
        <Row title="Helper model" description="Writes titles and memories. A small one will do.">
          <ModelPicker
            label="Helper model"
            model={choices.helper}
            unset="Each chat's own"
            onChange={choose("helper")}
          />
        </Row>
      </Card>
    </Group>
  );
}

function AddProvider({ close }: { close(): void }) {
  const [way, setWay] = useState<(typeof WAYS)[number]["value"]>("key");
  const Form = way === "key" ? KeyForm : ServerForm;
  return (
    <Dialog title="Add a provider" onClose={close}>
      <Tabs label="Kind of provider" className="provider-tabs" tabs={WAYS} value={way} onChange={setWay}>
        <Form
          onAdded={({ name, models }) => {
            close();
            toast(`Connected ${providerName(name)}`, { detail: countOf(models.length) });
          }}
        />
      </Tabs>
    </Dialog>
  );
}
