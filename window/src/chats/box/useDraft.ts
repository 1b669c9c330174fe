/** What is half typed in a chat. The host keeps it, and its copy never replaces words that it hasn't had yet. */

import { useEffect, useState, useSyncExternalStore } from "react";
import { problemOf } from "../../kit";

const PAUSE = 400;
const AFTER_FAILURE = 3000;

type Keep = (text: string) => Promise<unknown>;

class Draft {
  private saved: string;
  /** Saves that the watch has yet to bring back. */
  private echoes: string[] = [];
  private saving = false;
  private timer?: ReturnType<typeof setTimeout>;
  private listener?: () => void;

  constructor(
    private keep: Keep,
    private text: string,
  ) {
    this.saved = text;
  }

  read = () => this.text;

  subscribe = (listener: () => void) => {
    this.listener = listener;
    return () => {
      this.listener = undefined;
    };
  };

  write = (change: string | ((text: string) => string)) => {
    this.text = typeof change === "string" ? change : change(this.text);
    this.listener?.();
    this.saveIn(this.text ? PAUSE : 0);
  };

  heard(kept: string): void {
    const echo = this.echoes.indexOf(kept);
    // The host masks secrets, so an echo may not read as it was sent.
    const ours = echo >= 0 || (this.echoes.length > 0 && kept.includes("[secret:"));
    this.echoes = echo >= 0 ? this.echoes.slice(echo + 1) : [];
    if (ours || this.saving || this.text !== this.saved) return;
    this.text = this.saved = kept;
    this.listener?.();
  }

  save = async () => {
    const text = this.text;
    if (this.saving || text === this.saved) return;
    this.saving = true;
    this.echoes.push(text);
    try {
      await this.keep(text);
      this.saved = text;
      this.saveIn(PAUSE);
    } catch (refusal) {
      if (this.listener && problemOf(refusal).code === "unreachable") this.saveIn(AFTER_FAILURE);
    } finally {
      this.saving = false;
    }
  };

  private saveIn(milliseconds: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(this.save, milliseconds);
  }
}

export type SetText = Draft["write"];

/** `kept` is the host's copy, and the first `keep` given is the way to save one. */
export function useDraft(kept: string, keep: Keep): [string, SetText] {
  const [draft] = useState(() => new Draft(keep, kept));
  useEffect(() => draft.heard(kept), [draft, kept]);
  useEffect(() => {
    document.addEventListener("visibilitychange", draft.save);
    return () => {
      document.removeEventListener("visibilitychange", draft.save);
      void draft.save();
    };
  }, [draft]);
  return [useSyncExternalStore(draft.subscribe, draft.read), draft.write];
}
