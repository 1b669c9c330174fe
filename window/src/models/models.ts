/** The models that can run now. Listing them asks each provider, so every screen shares one answer. */

import { useEffect } from "react";
import { type Answer, call, type OutputOf, onChanged } from "../api";
import { machineOnScreen, OFFLINE } from "../api/machine";
import { createStore, problemOf, useStore } from "../kit";

export type Models = OutputOf<"models">;
export type Model = Models["models"][number];

const UNASKED: Answer<Models> = { data: undefined, error: null, loading: false, reload: loadModels };
const answers = createStore(new Map<string | null, Answer<Models>>());
/** The latest request to each machine whose answer still holds. */
const rounds = new Map<string | null, number>();
let lastRound = 0;

/** Of the machine on screen. */
export async function loadModels(): Promise<void> {
  const machine = machineOnScreen.get();
  const keep = (changes: Partial<Answer<Models>>) =>
    answers.set(
      new Map(answers.get()).set(machine, { ...UNASKED, ...answers.get().get(machine), ...changes }),
    );
  const mine = ++lastRound;
  rounds.set(machine, mine);
  keep({ loading: true });
  const got = await call("models", { machine }).then(
    (data) => ({ data, error: null }),
    (error) => ({ error: problemOf(error) }),
  );
  if (mine !== rounds.get(machine)) return;
  keep({ ...got, loading: false });
  if (got.error?.code === OFFLINE) rounds.delete(machine);
}

onChanged(["models"], () => {
  const shown = answers.get().has(machineOnScreen.get());
  rounds.clear();
  if (shown) loadModels();
});

export function useModels(): Answer<Models> {
  const machine = useStore(machineOnScreen);
  const answer = useStore(answers).get(machine) ?? UNASKED;
  useEffect(() => {
    if (!rounds.has(machine) && machine === machineOnScreen.get()) loadModels();
  }, [machine]);
  return answer;
}

/** "openai/gpt-5" is shown as "gpt-5", and a runtime's "codex/default" as "Codex". */
export function modelName(model: string): string {
  const at = model.indexOf("/");
  return model.slice(at + 1) === "default" ? providerName(model.slice(0, at)) : model.slice(at + 1);
}

const PROVIDERS: Record<string, string> = {
  anthropic: "Anthropic",
  openai: "OpenAI",
  gemini: "Gemini",
  openrouter: "OpenRouter",
  ollama: "Ollama",
  lmstudio: "LM Studio",
  llamacpp: "llama.cpp",
  claude: "Claude Code",
  codex: "Codex",
  "gemini-cli": "Gemini CLI",
};

/** Also of an account: "openai (work)" is shown as "OpenAI (work)". */
export function providerName(provider: string): string {
  return provider.replace(/^\S+/, (name) => PROVIDERS[name] ?? name);
}

export function effortName(effort: string): string {
  return effort === "xhigh" ? "Extra high" : effort.charAt(0).toUpperCase() + effort.slice(1);
}

export function tokensInWords(tokens: number): string {
  return new Intl.NumberFormat("en", { notation: "compact" }).format(tokens);
}
