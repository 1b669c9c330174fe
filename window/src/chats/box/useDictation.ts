/** Speech to text, in the browsers that have it. */

import { useEffect, useEffectEvent, useState } from "react";

interface Recognition {
  continuous: boolean;
  lang: string;
  onresult: (event: { resultIndex: number; results: SpeechRecognitionResultList }) => void;
  onerror: (event: { error: string }) => void;
  onend: (() => void) | null;
  start(): void;
  stop(): void;
}

const makers = window as unknown as Record<string, (new () => Recognition) | undefined>;
const Recogniser = makers.SpeechRecognition ?? makers.webkitSpeechRecognition;

const FAULTS: Record<string, string | null> = {
  aborted: null,
  "no-speech": null,
  "not-allowed": "The browser didn't allow the microphone. Allow it in this site's settings.",
  "audio-capture": "No microphone was found. Connect one, or type instead.",
};

export function useDictation(onWords: (words: string) => void, onFault: (fault: string) => void) {
  const [listening, setListening] = useState(false);
  const heard = useEffectEvent(onWords);
  const failed = useEffectEvent(onFault);
  useEffect(() => {
    if (!listening || !Recogniser) return;
    const recognition = new Recogniser();
    recognition.continuous = true;
    recognition.lang = navigator.language;
    recognition.onresult = ({ resultIndex, results }) => {
      for (const result of Array.from(results).slice(resultIndex)) heard(result[0]?.transcript.trim() ?? "");
    };
    recognition.onerror = ({ error }) => {
      const fault =
        error in FAULTS ? FAULTS[error] : "The browser's speech service didn't answer. Type instead.";
      if (fault) failed(fault);
    };
    recognition.onend = () => setListening(false);
    recognition.start();
    return () => {
      recognition.onend = null;
      recognition.stop();
    };
  }, [listening]);
  return Recogniser ? { listening, toggle: () => setListening(!listening) } : null;
}
