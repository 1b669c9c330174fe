/** The + menu: how the chat runs, then its commands. Model opens the list of models in the menu's place. */

import { Cpu, Gauge, Layers2, Paperclip, Plus, ShieldCheck } from "lucide-react";
import { Popover } from "radix-ui";
import { useState } from "react";
import type { ChatDetail } from "../../api/operations.gen";
import { attempt, IconButton, Menu, type MenuItem } from "../../kit";
import { ModelList } from "../../models/ModelPicker";
import { effortName, modelName, useModels } from "../../models/models";
import { MODES } from "../../models/modes";
import { SHORTCUTS, useShortcut } from "../../shell";
import { label } from "../words";
import type { SlashCommand } from "./suggestions";

/** A chat that hasn't started has no Multitask yet. */
export type Settings = Pick<ChatDetail, "model" | "effort" | "variant" | "mode"> & { multitask?: boolean };
export type Tune = (changes: Partial<Settings>) => unknown;

interface Props {
  settings: Settings;
  tune: Tune;
  /** What features add. */
  more?(): MenuItem[];
  commands?: SlashCommand[];
  attach(): void;
  /** Puts the keyboard back in the text. */
  onClosed(): void;
}

export function PlusMenu({ settings, tune, more, commands = [], attach, onClosed }: Props) {
  const [open, setOpen] = useState(false);
  const [picking, setPicking] = useState<"model" | "effort" | null>(null);
  useShortcut("plusMenu", () => setOpen(!open));
  useShortcut("effort", () => setPicking("effort"));
  const models = useModels().data;
  const { effort, variant, mode, multitask } = settings;
  const model = settings.model ?? models?.default;
  const variants = models?.models.find((each) => each.model === model)?.variants ?? [];
  const set = (changes: Partial<Settings>) => () => {
    onClosed();
    return tune(changes);
  };

  const items = (): MenuItem[] => [
    {
      label: "Model",
      icon: Cpu,
      hint: [model ? modelName(model) : "None", effort && effortName(effort)].filter(Boolean).join(" · "),
      keys: SHORTCUTS.effort.keys,
      onSelect: () => setPicking("model"),
    },
    variants.length > 0 && {
      label: "Variant",
      icon: Gauge,
      hint: label(variant ?? "standard"),
      items: [null, ...variants].map((each) => ({
        label: label(each ?? "standard"),
        checked: each === variant,
        onSelect: set({ variant: each }),
      })),
    },
    multitask !== undefined && {
      label: "Multitask",
      icon: Layers2,
      hint: multitask ? "On" : "Off",
      checked: multitask,
      onSelect: set({ multitask: !multitask }),
    },
    "separator",
    ...(more?.() ?? []),
    "separator",
    {
      label: "Mode",
      icon: ShieldCheck,
      hint: label(mode),
      items: MODES.map((each) => ({
        label: each.label,
        checked: each.value === mode,
        onSelect: set({ mode: each.value }),
      })),
    },
    ...commands.map(({ label, icon, name, run }) => ({ label, icon, hint: `/${name}`, onSelect: run })),
    "separator",
    { label: "Attach files", icon: Paperclip, hint: "Up to 10, of 20 MB each", onSelect: attach },
  ];

  return (
    <Popover.Root open={picking !== null} onOpenChange={() => setPicking(null)}>
      <Popover.Anchor className="box-plus">
        <Menu items={items} align="start" side="top" open={open} onOpenChange={setOpen}>
          <IconButton icon={Plus} label="Model, mode and more" keys={SHORTCUTS.plusMenu.keys} />
        </Menu>
      </Popover.Anchor>
      <Popover.Portal>
        <Popover.Content
          className="floating popover model-popover"
          aria-label="Model"
          side="top"
          align="start"
          sideOffset={6}
          collisionPadding={8}
          onCloseAutoFocus={onClosed}
        >
          <ModelList
            model={settings.model}
            effort={effort}
            focus={picking ?? undefined}
            onChange={(choice) => attempt(() => tune(choice))}
            onPicked={() => setPicking(null)}
          />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

/** `/auto`, `/ask` and `/plan`. */
export function modeCommands(tune: Tune): SlashCommand[] {
  return MODES.map(({ value, description }) => ({
    name: value,
    label: description,
    icon: ShieldCheck,
    run: () => tune({ mode: value }),
  }));
}
