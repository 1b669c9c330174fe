/** What a connector's tools changed. `of` is its key, or the start of several, such as `official/gmail/`. */

import { Info } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { useCall } from "../api";
import type { ActivityLine } from "../api/operations.gen";
import { label } from "../chats/words";
import { Badge, Button, Card, Group, IconButton, Loaded, moment, Row } from "../kit";
import { paths } from "../shell/routes";
import type { Owner } from "./reading";
import "./connectors.css";

const PAGE = 10;
const MOST = 1000;
const TONES = {
  running: "accent",
  done: "success",
  off: "neutral",
  stopped: "warning",
  failed: "danger",
} as const;

export function Activity({ of, owner }: { of: string; owner?: Owner }) {
  const [limit, setLimit] = useState(PAGE);
  const answer = useCall(
    "connector_activity",
    { connector: of, ...owner, limit },
    { refreshOn: ["connector_activity"], keep: true },
  );
  return (
    <Group title="Activity" description="Each change that a tool made in the last 90 days.">
      <Loaded answer={answer} rows={2}>
        {({ lines, more }) => (
          <>
            <Card padded={!lines.length}>
              {lines.map((line) => (
                <Change key={line.line} line={line} />
              ))}
              {!lines.length && <p className="muted">Nothing has been changed through it.</p>}
            </Card>
            {more && limit < MOST && (
              <Button busy={answer.loading} onClick={() => setLimit(Math.min(MOST, limit * 4))}>
                Show older
              </Button>
            )}
          </>
        )}
      </Loaded>
    </Group>
  );
}

function Change({ line }: { line: ActivityLine }) {
  const [open, setOpen] = useState(false);
  const facts = {
    Turn: line.turn,
    "Started by": line.startedBy,
    Call: line.call,
    kid: line.kid,
    jti: line.jti,
  };
  return (
    <div className="connector-line">
      <Row
        title={
          <>
            <Link href={paths.chat(line.chat, { at: line.seq })}>{label(line.tool)}</Link>
            <Badge tone={TONES[line.outcome]}>{label(line.outcome)}</Badge>
          </>
        }
        description={[line.touched, line.title, line.account, moment(line.at)].filter(Boolean).join(" · ")}
      >
        <IconButton
          icon={Info}
          size="sm"
          label="Audit details"
          aria-expanded={open}
          onClick={() => setOpen(!open)}
        />
      </Row>
      {open && (
        <dl className="connector-under connector-facts">
          {Object.entries(facts)
            .filter(([, value]) => value)
            .map(([name, value]) => (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{value}</dd>
              </div>
            ))}
        </dl>
      )}
    </div>
  );
}
