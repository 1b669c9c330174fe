/** Picks a model and its effort: `ModelList` in place, `ModelPicker` behind a button. */

import { Check, ChevronsUpDown, Search } from "lucide-react";
import { Fragment, useState } from "react";
import { Button, Empty, Loaded, matches, Popover, Slider, useListbox } from "../kit";
import { effortName, type Models, modelName, providerName, tokensInWords, useModels } from "./models";
import "./picker.css";

export interface ModelChoice {
  model: string | null;
  effort: string | null;
}

interface Props {
  /** Null follows the default. */
  model: string | null;
  /** Leave it out to pick a model alone. */
  effort?: string | null;
  /** Always gives both. An effort that the new model lacks becomes null. */
  onChange(choice: ModelChoice): void;
  /** What a null model is called. Without it, the machine's default is named; false offers no such choice. */
  unset?: string | false;
  /** Where the focus starts. */
  focus?: "model" | "effort";
  /** Called after a model, not an effort, is picked. */
  onPicked?(): void;
}

const MOST_SHOWN = 200;

export function ModelPicker({ label = "Model", ...props }: Props & { label?: string }) {
  const [open, setOpen] = useState(false);
  const { data } = useModels();
  const name = props.model ? modelName(props.model) : unsetName(props.unset, data);
  const words = props.effort ? `${name} · ${effortName(props.effort)}` : name;
  const trigger = (
    <Button className="model-button" aria-label={`${label}: ${words}`}>
      <span className="truncate">{words}</span>
      <ChevronsUpDown size={14} aria-hidden />
    </Button>
  );
  return (
    <Popover
      label={label}
      className="model-popover"
      align="end"
      trigger={trigger}
      open={open}
      onOpenChange={setOpen}
    >
      <ModelList focus="model" {...props} onPicked={() => setOpen(false)} />
    </Popover>
  );
}

export function ModelList(props: Props) {
  return (
    <div className="model-list">
      <Loaded answer={useModels()}>{(data) => <Choices {...props} data={data} />}</Loaded>
    </div>
  );
}

function unsetName(unset: Props["unset"], data: Models | undefined): string {
  return unset || (data?.default ? `Default (${modelName(data.default)})` : "Default");
}

function Choices({ model, effort, onChange, onPicked, unset, focus, data }: Props & { data: Models }) {
  const [query, setQuery] = useState("");
  const found = data.models.filter((each) => matches(query, each.model));
  const rows = [...(unset === false || query ? [] : [null]), ...found.slice(0, MOST_SHOWN)];
  const effortsOf = (name: string | null) =>
    data.models.find((each) => each.model === (name ?? data.default))?.efforts ?? [];
  const chosen = rows.findIndex((row) => (row?.model ?? null) === model);
  const listbox = useListbox(
    rows,
    (row) => {
      const picked = row?.model ?? null;
      onChange({ model: picked, effort: effort && effortsOf(picked).includes(effort) ? effort : null });
      onPicked?.();
    },
    query,
    query ? 0 : Math.max(0, chosen),
  );
  const efforts = effort === undefined ? [] : effortsOf(model);
  if (!data.models.length)
    return <Empty title="No models yet">Connect a provider under Models in Settings.</Empty>;
  return (
    <>
      <label className="model-search">
        <Search aria-hidden />
        <input
          {...listbox.input}
          aria-label="Find a model"
          placeholder="Find a model"
          autoFocus={focus === "model" || (focus === "effort" && !efforts.length)}
          value={query}
          onChange={(event) => setQuery(event.target.value)}
        />
      </label>
      {/* biome-ignore lint/a11y/useAriaPropsSupportedByRole: the role comes with the spread */}
      <div className="model-options" aria-label="Models" {...listbox.list}>
        {rows.map((row, at) => (
          <Fragment key={row?.model ?? ""}>
            {row && row.provider !== rows[at - 1]?.provider && (
              <div className="menu-heading" aria-hidden>
                {providerName(row.provider)}
              </div>
            )}
            <div className="menu-item" title={row?.model} {...listbox.option(row, at)}>
              <span className="menu-label truncate">
                {row ? modelName(row.model) : unsetName(unset, data)}
              </span>
              {row && <span className="menu-hint">{tokensInWords(row.contextTokens)}</span>}
              <Check className={at === chosen ? "" : "model-unchosen"} aria-hidden />
            </div>
          </Fragment>
        ))}
        {!rows.length && <Empty title="No model matches" />}
      </div>
      {found.length > MOST_SHOWN && (
        <p className="menu-heading">Type to find the other {found.length - MOST_SHOWN}.</p>
      )}
      {efforts.length > 0 && (
        <div className="model-effort">
          <span aria-hidden>Effort</span>
          <Slider
            aria-label="Effort"
            autoFocus={focus === "effort"}
            value={effort ?? ""}
            options={[
              { value: "", label: "Default" },
              ...efforts.map((value) => ({ value, label: effortName(value) })),
            ]}
            onChange={(value) => onChange({ model, effort: value || null })}
          />
        </div>
      )}
    </>
  );
}
