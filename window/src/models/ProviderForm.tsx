/** Adds a provider. The host lists its models first, and stores nothing if that fails. */

import { useState } from "react";
import { call, useAction } from "../api";
import type { AddedProvider, AddProvider } from "../api/operations.gen";
import { Field, Form, Input, type Option, Select } from "../kit";
import { loadModels, providerName, useModels } from "./models";

type Api = NonNullable<AddProvider["api"]>;

/** The start of each service's keys, the longest first, so that a pasted key picks its own service. */
const KEY_PREFIXES = { anthropic: "sk-ant-", openrouter: "sk-or-", gemini: "AIza", openai: "sk-" };
const SERVICES = ["anthropic", "openai", "gemini", "openrouter"].map((value) => ({
  value,
  label: providerName(value),
}));
const FORMATS: Option<Api>[] = [
  { value: "chat", label: "OpenAI Chat Completions" },
  { value: "responses", label: "OpenAI Responses" },
  { value: "anthropic", label: "Anthropic Messages" },
  { value: "gemini", label: "Gemini" },
];

interface Props {
  onAdded(provider: AddedProvider): void;
}

export function useAddProvider(onAdded: Props["onAdded"]) {
  const add = useAction(async (given: AddProvider) => {
    const added = await call("add_provider", given);
    await loadModels();
    onAdded(added);
  });
  // The host's advice ends with a way round the test, which only the command line has.
  const error = add.error && {
    ...add.error,
    next: add.error.next.replace(/, or add it with `test` off/, ""),
  };
  return { ...add, error };
}

export function KeyForm({ onAdded }: Props) {
  const [picked, setPicked] = useState<string | null>(null);
  const [key, setKey] = useState("");
  const add = useAddProvider(onAdded);
  const guess = (text: string) =>
    Object.entries(KEY_PREFIXES).find(([, prefix]) => text.startsWith(prefix))?.[0];
  const name = picked ?? guess(key) ?? "anthropic";
  const replaces = useModels().data?.providers.some((each) => each.name === name);
  return (
    <Form
      action={add.busy ? "Testing the key" : "Connect"}
      submit={{ ...add, run: () => add.run({ name, key }) }}
      disabled={!key}
    >
      <Field
        label="Provider"
        hint={replaces && `This replaces the ${providerName(name)} provider that you have.`}
      >
        <Select value={name} options={SERVICES} onChange={setPicked} />
      </Field>
      <Field label="API key" hint="Tested at once, then kept encrypted on the machine that runs Lookout.">
        <Input
          type="password"
          placeholder="Paste a key"
          value={key}
          onChange={(event) => setKey(event.target.value.trim())}
          onPaste={(event) => {
            const pasted = event.clipboardData.getData("text").trim();
            // A key goes out unasked only to the service that it is known to be for: many use a bare "sk-".
            const sure = guess(pasted) === "openai" && !pasted.startsWith("sk-proj-") ? null : guess(pasted);
            if (key || !sure || sure !== (picked ?? sure)) return;
            event.preventDefault();
            setKey(pasted);
            add.run({ name: sure, key: pasted });
          }}
        />
      </Field>
    </Form>
  );
}

export function ServerForm({ onAdded }: Props) {
  const [form, setForm] = useState({ baseUrl: "", key: "", name: "", api: "chat" as Api });
  const add = useAddProvider(onAdded);
  const taken = useModels().data?.providers.map((each) => each.name) ?? [];
  const name = form.name.trim().toLowerCase() || freeName(form.baseUrl, taken);
  const bound = (field: "baseUrl" | "key" | "name") => ({
    value: form[field],
    autoCapitalize: "off",
    spellCheck: false,
    onChange: (event: { target: { value: string } }) => setForm({ ...form, [field]: event.target.value }),
  });
  const run = () =>
    add.run({ name, api: form.api, baseUrl: form.baseUrl.trim(), key: form.key.trim() || null });
  return (
    <Form
      action={add.busy ? "Testing the server" : "Connect"}
      submit={{ ...add, run }}
      disabled={!form.baseUrl.trim()}
    >
      <Field label="Address" hint="As the machine that runs Lookout reaches it.">
        <Input inputMode="url" placeholder="http://localhost:11434/v1" {...bound("baseUrl")} />
      </Field>
      <Field label="API key">
        <Input type="password" placeholder="Only if the server needs one" {...bound("key")} />
      </Field>
      <div className="field-pair">
        <Field label="Name" hint={taken.includes(name) && "This replaces the provider of that name."}>
          <Input placeholder={name} {...bound("name")} />
        </Field>
        <Field label="Format">
          <Select value={form.api} options={FORMATS} onChange={(api) => setForm({ ...form, api })} />
        </Field>
      </div>
    </Form>
  );
}

const USUAL_PORTS: Record<string, string> = { 11434: "ollama", 1234: "lmstudio" };

/** "https://api.example.org/v1" suggests "example". */
function freeName(address: string, taken: string[]): string {
  const url = URL.canParse(address) ? new URL(address) : null;
  const domain = url?.hostname.match(/([a-z][a-z0-9-]{0,29})\.[a-z]+$/)?.[1];
  const base = USUAL_PORTS[url?.port ?? ""] ?? domain ?? "local";
  let name = base;
  for (let count = 2; taken.includes(name); count++) name = `${base}-${count}`;
  return name;
}
