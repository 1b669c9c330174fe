/** What an agent or a project remembers, or the Everywhere memory alone: searched, added to and changed. */

import { Brain, FolderOpen, Plus, SearchX, Trash2 } from "lucide-react";
import { useDeferredValue, useState } from "react";
import { call, useCall } from "../api";
import type { Memory, MemoryList } from "../api/operations.gen";
import {
  age,
  attempt,
  Badge,
  Button,
  Callout,
  Card,
  confirm,
  Empty,
  IconButton,
  Input,
  Loaded,
  moment,
  openDialog,
} from "../kit";
import { MemoryDialog } from "./MemoryDialog";
import { StoredFiles } from "./StoredFiles";
import { LABELS, saver, type Whose } from "./words";
import "./memory.css";

const PAGE = 100;
const MOST = 8000;

export function Memories({ whose }: { whose: Whose }) {
  const [typed, setTyped] = useState("");
  const [limit, setLimit] = useState(PAGE);
  const [stored, setStored] = useState(false);
  const query = useDeferredValue(typed.trim());
  const answer = useCall("memories", { ...whose, query, limit }, { refreshOn: ["memory"], keep: true });
  const owner = answer.data?.owner ?? null;
  const edit = (memory?: Memory) =>
    openDialog((close) => <MemoryDialog whose={whose} owner={owner} memory={memory} close={close} />);

  async function forget(memory: Memory) {
    const shared = memory.applies === "everywhere" ? " No chat or agent will have it any more." : "";
    const words = memory.text.length > 160 ? `${memory.text.slice(0, 160)}…` : memory.text;
    const body = `“${words}”${shared}`;
    if (await confirm({ title: "Forget this memory?", body, action: "Forget", danger: true }))
      await attempt(call("forget_memory", { ...whose, memory: memory.memory }));
  }

  if (stored) {
    const back = () => {
      setStored(false);
      answer.reload();
    };
    return <StoredFiles whose={whose} owner={owner} onBack={back} />;
  }
  return (
    <div className="memories">
      <div className="memory-bar">
        <Input
          type="search"
          aria-label="Search memory"
          placeholder="Search"
          maxLength={200}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        <Button icon={Plus} disabled={!answer.data} onClick={() => edit()}>
          Add a memory
        </Button>
        <IconButton icon={FolderOpen} label="Show the memory files" onClick={() => setStored(true)} />
      </div>
      <Loaded answer={answer}>
        {(found) => (
          <>
            {found.unread.map(({ file, problem }) => (
              <Callout key={file} tone="warning">
                <code>{file.split("/").at(-1)}</code> is left out. {problem}
              </Callout>
            ))}
            <Card>
              {found.total === 0 && <Nothing found={found} searching={query !== ""} />}
              <ul className="memory-list">
                {found.memories.map((memory) => (
                  <li key={memory.memory}>
                    <button type="button" onClick={() => edit(memory)}>
                      <span className="memory-text clamp">{memory.text}</span>
                      <Facts memory={memory} mixed={owner !== null} />
                    </button>
                    <IconButton icon={Trash2} size="sm" label="Forget" onClick={() => forget(memory)} />
                  </li>
                ))}
              </ul>
            </Card>
            {found.total > found.memories.length && (
              <Button
                variant="ghost"
                busy={answer.loading}
                onClick={() => setLimit(Math.min(limit * 3, MOST))}
              >
                Show more
              </Button>
            )}
          </>
        )}
      </Loaded>
    </div>
  );
}

function Facts({ memory, mixed }: { memory: Memory; mixed: boolean }) {
  return (
    <span className="memory-facts">
      <span title={moment(memory.at)}>
        {saver(memory)} · {age(memory.at)}
      </span>
      {mixed && memory.applies === "everywhere" && <Badge tone="accent">Everywhere</Badge>}
      {memory.labels.map((label) => (
        <Badge key={label} tone="warning">
          {LABELS[label] ?? label}
        </Badge>
      ))}
    </span>
  );
}

function Nothing({ found, searching }: { found: MemoryList; searching: boolean }) {
  if (searching)
    return (
      <Empty icon={SearchX} title="No memory matches">
        Try fewer words, or other ones.
      </Empty>
    );
  return (
    <Empty icon={Brain} title="Nothing remembered yet">
      {found.owner === null
        ? "Add what every chat and agent should know, such as how you like to work."
        : "Say “remember that…” in the chat, or add a memory here."}
    </Empty>
  );
}
