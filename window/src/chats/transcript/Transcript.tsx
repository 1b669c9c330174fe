/** The chat's rows, in a list that draws only what is near the screen and loads what is earlier on the way up. */

import {
  type ReactNode,
  type RefObject,
  useEffect,
  useEffectEvent,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import { useWatchedCheckpoints, withRecorded } from "../../changes/checkpoints";
import { ClosingLine } from "../../teams/MailRows";
import { useAgent, useChat } from "../context";
import { agentLayout, projectLayout, type Row } from "../log/rows";
import { type Entry, isGoing } from "../log/stream";
import { turnsOf } from "../log/turns";
import { type Opened, OpenedContext } from "../steps/opened";
import { isTheirs, Jump, NewLine, useNews } from "./news";
import { RowView } from "./RowView";
import { useBottom } from "./useBottom";
import { Working } from "./Working";
import "./transcript.css";

const NEAR_TOP = 800;

interface Props {
  entries: Entry[];
  /** Asks for the entries before the first, back to `seq` if one is given. */
  loadEarlier(seq?: number): void;
  /** The entry to open at. */
  at?: number;
  /** Changes when the user sends a message, which brings the list back to its end. */
  sent: number;
  /** Shown while nothing has been said. */
  empty?: ReactNode;
}

export function Transcript({ entries, loadEarlier, at, sent, empty }: Props) {
  const [chat, agent] = [useChat(), useAgent()];
  const [going, folds, showWork] = [isGoing(chat), Boolean(agent), Boolean(agent?.showWork)];
  // A routine's own chat posts its reports here without a turn.
  const isFresh = chat.turn === 0 && !entries.some((each) => each.kind === "notice" && "report" in each.data);
  const checkpoints = useWatchedCheckpoints(chat.chat);
  const { rows, current } = useMemo(() => {
    const turns = withRecorded(turnsOf(entries), checkpoints);
    return folds ? agentLayout(turns, going, showWork) : projectLayout(turns, going);
  }, [entries, checkpoints, going, folds, showWork]);

  const scroller = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const { away, stick, letGo } = useBottom(scroller, !at);
  const opened = useOpenedRows(letGo);
  const first = entries[0]?.seq ?? 1;
  const shift = useChanged(first);
  const fill = useFilling(scroller, first, loadEarlier);

  useEffect(() => {
    if (sent) stick();
  }, [sent, stick]);

  const [target, setTarget] = useState(at);
  useEffect(() => setTarget(at), [at]);
  useEffect(() => {
    if (target === undefined) return;
    letGo();
    if (first > Math.max(target, 1)) return void loadEarlier(target);
    const index = rowAt(rows, target);
    list.current?.scrollToIndex(index < 0 ? rows.length - 1 : index, { align: "start", offset: -72 });
    setTarget(undefined);
  }, [target, first, rows, loadEarlier, letGo]);

  const news = useNews(entries, rows);
  const found = at && first <= at ? rows[rowAt(rows, at)] : undefined;

  return (
    <OpenedContext value={opened}>
      <div className="transcript" data-style={folds ? "messages" : "steps"}>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard */}
        <section ref={scroller} className="transcript-scroll" tabIndex={0} aria-label="Conversation">
          <Virtualizer ref={list} data={[...rows, null]} shift={shift} bufferSize={600} onScroll={fill}>
            {(row) =>
              row ? (
                <div
                  key={row.key}
                  className="chat-column"
                  data-first={(row === rows[0] && row.seq <= 1) || undefined}
                  data-found={row === found || undefined}
                >
                  {row === news.row && <NewLine onSeen={news.onSeen} />}
                  <RowView row={row} />
                </div>
              ) : (
                // What streams is a row too, so the reply that replaces it inherits its height and nothing moves.
                <div key="end" className="chat-column transcript-end">
                  {going ? <Working steps={current} /> : isFresh ? empty : <ClosingLine />}
                </div>
              )
            }
          </Virtualizer>
        </section>
        <Jump {...{ rows, news, away }} toEntry={setTarget} toEnd={stick} />
      </div>
    </OpenedContext>
  );
}

/** A search finds what was said, so that is preferred to the thought or the calls of the same entry. */
function rowAt(rows: Row[], seq: number): number {
  const said = rows.findIndex((row) => row.seq === seq && isTheirs(row));
  return said < 0 ? rows.findIndex((row) => row.seq >= seq) : said;
}

/** Loads what is earlier when the top is near: on a scroll, and after a page that was too short to fill the screen. */
function useFilling(scroller: RefObject<HTMLElement | null>, first: number, loadEarlier: () => void) {
  const fill = () => {
    if (first > 1 && (scroller.current?.scrollTop ?? 0) < NEAR_TOP) loadEarlier();
  };
  const fillLater = useEffectEvent(fill);
  useEffect(() => {
    const timer = first > 1 ? setTimeout(() => fillLater(), 250) : undefined;
    return () => clearTimeout(timer);
  }, [first]);
  return fill;
}

function useOpenedRows(beforeChange: () => void): Opened {
  const [state, setState] = useState<Opened["state"]>(new Map());
  return useMemo(() => {
    const set = (changes: Record<string, boolean>, follow = false) => {
      if (!follow) beforeChange();
      setState((before) => new Map([...before, ...Object.entries(changes)]));
    };
    return { state, set };
  }, [state, beforeChange]);
}

/** True in the one render in which `value` is new. */
function useChanged(value: number): boolean {
  const before = useRef(value);
  useLayoutEffect(() => {
    before.current = value;
  });
  return before.current !== value;
}
