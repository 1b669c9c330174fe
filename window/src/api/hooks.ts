/** The host's operations as React state. */

import { useCallback, useEffect, useRef, useState } from "react";
import { type Problem, problemOf } from "../kit/problem";
import { useStore } from "../kit/store";
import { call, type InputOf, type Operation, type OutputOf } from "./call";
import { aimed, machineOnScreen, OFFLINE } from "./machine";
import { onChanged } from "./sidebar";

export interface Answer<Data> {
  /** Undefined until the first answer; it stays while a newer one loads. */
  data: Data | undefined;
  error: Problem | null;
  loading: boolean;
  reload(): void;
}

interface Options {
  /** Ask again when the host says that one of these changed, such as "models". */
  refreshOn?: readonly string[];
  /** Keep showing the last answer while the input changes, as a search does. */
  keep?: boolean;
}

/** The answer of an operation that only reads. A null input asks nothing. */
export function useCall<Name extends Operation>(
  operation: Name,
  input: InputOf<Name> | null,
  { refreshOn = [], keep = false }: Options = {},
): Answer<OutputOf<Name>> {
  const asked = JSON.stringify(aimed(operation, input, useStore(machineOnScreen)));
  const key = `${operation} ${asked}`;
  const kinds = refreshOn.join(" ");
  const [round, setRound] = useState(0);
  const [got, setGot] = useState<{ key?: string; round?: number; data?: OutputOf<Name>; error?: Problem }>(
    {},
  );
  const reload = useCallback(() => setRound((count) => count + 1), []);

  useEffect(() => {
    if (asked === "null") return;
    let wanted = true;
    call(operation, JSON.parse(asked)).then(
      (data) => wanted && setGot({ key, round, data }),
      (error) =>
        wanted &&
        setGot((old) => ({
          key,
          round,
          data: old.key === key ? old.data : undefined,
          error: problemOf(error),
        })),
    );
    return () => {
      wanted = false;
    };
  }, [operation, asked, key, round]);
  useEffect(() => onChanged(kinds.split(" "), reload), [kinds, reload]);
  const waits = got.error?.code === OFFLINE;
  useEffect(() => (waits ? onChanged(["machines"], reload) : undefined), [waits, reload]);

  const current = got.key === key;
  return {
    data: current || (keep && input) ? got.data : undefined,
    error: (current && got.error) || null,
    loading: input !== null && !(current && got.round === round),
    reload,
  };
}

export interface Action<Given extends unknown[]> {
  /** Resolves to whether it worked. A second run while one is going does nothing. */
  run(...given: Given): Promise<boolean>;
  busy: boolean;
  error: Problem | null;
}

/** Something that a form does, with its busy state and the refusal to show beside it. */
export function useAction<Given extends unknown[]>(
  act: (...given: Given) => Promise<unknown>,
): Action<Given> {
  const [state, setState] = useState<{ busy: boolean; error: Problem | null }>({ busy: false, error: null });
  const going = useRef(false);
  async function run(...given: Given) {
    if (going.current) return false;
    going.current = true;
    setState({ busy: true, error: null });
    const error = await act(...given).then(() => null, problemOf);
    going.current = false;
    setState({ busy: false, error });
    return !error;
  }
  return { ...state, run };
}
