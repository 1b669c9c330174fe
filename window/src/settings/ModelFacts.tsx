/** Each model's context window and prices, and correcting them where Lookout has them wrong. */

import { useState } from "react";
import { call, useAction } from "../api";
import { Button, Card, Dialog, Empty, Field, Group, Input, matches, openDialog, Row } from "../kit";
import { type Model, modelName, providerName, tokensInWords } from "../models/models";

const SHOWN = 8;
const SOURCES: Record<Model["contextSource"], string> = {
  override: "Set by you.",
  server: "As its server says.",
  catalogue: "From Lookout's catalogue.",
  environment: "From the host's environment.",
  default: "A guess: neither its server nor the catalogue says.",
};
const PRICES = [
  ["input", "Input"],
  ["output", "Output"],
  ["cacheRead", "Cache read"],
  ["cacheWrite", "Cache write"],
] as const;

export function ModelFacts({ models }: { models: Model[] }) {
  const [query, setQuery] = useState("");
  const found = models.filter((model) => matches(query, model.model));
  return (
    <Group title="Context and prices" description="Open a model to override what Lookout knows of it.">
      {models.length > SHOWN && (
        <Input
          type="search"
          aria-label="Find a model"
          placeholder={`Find among ${models.length} models`}
          value={query}
          onChange={(event) => setQuery(event.target.value)}
        />
      )}
      <Card>
        {found.slice(0, SHOWN).map((model) => (
          <Row
            key={model.model}
            title={modelName(model.model)}
            description={factsOf(model)}
            onClick={() => openDialog((close) => <Overrides model={model} close={close} />)}
          />
        ))}
        {!found.length && <Empty title="No model matches" />}
      </Card>
      {found.length > SHOWN && <p className="field-hint">Type to find the other {found.length - SHOWN}.</p>}
    </Group>
  );
}

function rounded(price: number | null | undefined): string {
  return price == null ? "" : `${Number(price.toFixed(4))}`;
}

function factsOf({ provider, contextTokens, prices }: Model): string {
  const cost = prices ? `$${rounded(prices.input)} in, $${rounded(prices.output)} out` : "price unknown";
  return `${providerName(provider)} · ${tokensInWords(contextTokens)} tokens · ${cost}`;
}

function Overrides({ model, close }: { model: Model; close(): void }) {
  // Only what was edited is sent, so the rest keeps following the server and the catalogue.
  const [edits, setEdits] = useState<Record<string, string>>({});
  const save = useAction(async (values: Record<string, string>) => {
    const numbers = Object.entries(values).map(([name, text]) => [name, text ? Number(text) : null]);
    await call("configure_model", { model: model.model, ...Object.fromEntries(numbers) });
    close();
  });
  const cleared = Object.fromEntries(
    ["contextTokens", ...PRICES.map(([name]) => `${name}Price`)].map((name) => [name, ""]),
  );
  const bound = (name: string, now: string) => ({
    type: "number",
    value: edits[name] ?? now,
    onChange: (event: { target: { value: string } }) => setEdits({ ...edits, [name]: event.target.value }),
  });
  const clear = (
    <Button variant="ghost" onClick={() => save.run(cleared)}>
      Clear overrides
    </Button>
  );
  return (
    <Dialog
      title={modelName(model.model)}
      description="Prices are in dollars for a million tokens."
      action="Save"
      submit={{ ...save, run: () => save.run(edits) }}
      aside={clear}
      onClose={close}
    >
      <Field label="Context window, in tokens" hint={SOURCES[model.contextSource]}>
        <Input autoFocus min={1000} {...bound("contextTokens", `${model.contextTokens}`)} />
      </Field>
      {[PRICES.slice(0, 2), PRICES.slice(2)].map((pair) => (
        <div key={`${pair}`} className="field-pair">
          {pair.map(([name, label]) => (
            <Field key={name} label={label}>
              <Input
                min={0}
                step="any"
                placeholder="Unknown"
                {...bound(`${name}Price`, rounded(model.prices?.[name]))}
              />
            </Field>
          ))}
        </div>
      ))}
    </Dialog>
  );
}
