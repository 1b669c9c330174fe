/** The models that can run now. Listing them asks each provider, so every screen shares one answer. */

import { useEffect } from "react";
import { type Answer, call, type OutputOf, onChanged } from "../api";
import { createStore, problemOf, useStore } from "../kit";

export type Models = OutputOf<"models">;
export type Model = Models["models"][number];

const models = createStore<Answer<Models>>({
  data: undefined,
  error: null,
  loading: false,
  reload: loadModels,
});
let round = 0;

export async function loadModels(): Promise<void> {
  const mine = ++round;
  models.set({ ...models.get(), loading: true });
  const got = await call("models", {}).then(
    (data) => ({ data, error: null }),
    (error) => ({ error: problemOf(error) }),
  );
  if (mine === round) models.set({ ...models.get(), ...got, loading: false });
}

onChanged(["models"], () => round && loadModels());

export function useModels(): Answer<Models> {
  useEffect(() => {
    if (!round) loadModels();
  }, []);
  return useStore(models);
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

export function providerName(provider: string): string {
  return PROVIDERS[provider] ?? provider;
}

export function effortName(effort: string): string {
  return effort === "xhigh" ? "Extra high" : effort.charAt(0).toUpperCase() + effort.slice(1);
}

export function tokensInWords(tokens: number): string {
  return new Intl.NumberFormat("en", { notation: "compact" }).format(tokens);
}
