/** A project's worktree commands and tool hooks: what they would run, and the approval that lets them. */

import { GitBranch } from "lucide-react";
import { useState } from "react";
import { call, type InputOf, type Project, useAction, useCall } from "../api";
import type { HookSettings, WorktreeSettings } from "../api/operations.gen";
import { announce } from "../api/sidebar";
import {
  attempt,
  Badge,
  Button,
  Callout,
  Card,
  Dialog,
  Failed,
  Field,
  Group,
  openDialog,
  Row,
  Switch,
  Textarea,
} from "../kit";
import { navigate, paths } from "../shell";
import { ProjectBranch } from "./ProjectBranch";

type Changes = Omit<InputOf<"configure_project">, "project">;
type Configure = (changes: Changes) => Promise<unknown>;
type Line = [label: string, text: string | null];

export function WorktreeGroups({ project }: { project: Project }) {
  const id = project.project;
  const answer = useCall("projects", { project: id }, { refreshOn: ["checkout"] });
  const configure: Configure = (changes) =>
    call("configure_project", { project: id, ...changes }).finally(() => announce(["checkout"]));
  const detail = answer.data?.projects[0];
  if (!detail) return answer.error && <Failed error={answer.error} onRetry={answer.reload} />;
  const { worktree: file, hooks } = detail;
  const hookLines = (["before", "after"] as const).flatMap((when) =>
    hooks[when].map(
      (hook): Line => [
        `${when === "before" ? "Before" : "After"} ${hook.tools.join(", ") || "every tool"}`,
        hook.command,
      ],
    ),
  );
  return (
    <>
      {file.available && <ProjectBranch project={{ ...project, repository: detail.repository }} />}
      {(file.available || file.trust !== "none") && (
        <Group
          title="Worktree"
          description="A branch and a folder of its own for a chat, apart from your checkout."
        >
          <Card>
            {file.available && (
              <Row title="Start new chats in a worktree">
                <Switch
                  checked={project.worktreeByDefault}
                  onChange={(worktreeByDefault) => attempt(configure({ worktreeByDefault }))}
                />
              </Row>
            )}
            <Row title="Worktree commands" description="Saved in .lookout/worktree.json">
              <Button
                disabled={file.trust === "invalid"}
                onClick={() => openDialog((close) => <EditDialog {...{ file, configure, close }} />)}
              >
                Edit
              </Button>
            </Row>
            <Asked lines={linesOf(file)} />
          </Card>
          <Trust
            file={file}
            what="The repo's worktree commands"
            approve={() => configure({ approveWorktree: file.fingerprint })}
          />
          {file.suggestedSetup && file.available && (
            <Callout
              action={
                <Button size="sm" onClick={() => attempt(configure({ setup: file.suggestedSetup }))}>
                  Use as setup
                </Button>
              }
            >
              New worktrees start without dependencies. <code>{file.suggestedSetup}</code> installs them.
            </Callout>
          )}
          <Existing project={id} />
        </Group>
      )}
      {hooks.trust !== "none" && (
        <Group
          title="Tool hooks"
          description="Commands before and after a tool call, from .lookout/hooks.json."
        >
          {hookLines.length > 0 && (
            <Card>
              <Asked lines={hookLines} />
            </Card>
          )}
          <Trust
            file={hooks}
            what="The repo's tool hooks"
            approve={() => configure({ approveHooks: hooks.fingerprint })}
          />
        </Group>
      )}
    </>
  );
}

function linesOf(file: WorktreeSettings): Line[] {
  const env = Object.entries(file.env).map(([name, value]) => `${name}=${value}`);
  return [
    ["Setup", file.setup],
    ["Teardown", file.teardown],
    ["In front of PATH", file.path.join("\n")],
    ["Environment", env.join("\n")],
    ["Requires", file.requires.join(", ")],
  ];
}

/** Whole and wrapped, with nothing invisible: this is what gets approved. */
function Asked({ lines }: { lines: Line[] }) {
  const given = lines.filter(([, text]) => text);
  const visible = (text: string) =>
    text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (found) => `\\u{${found.codePointAt(0)?.toString(16)}}`);
  if (!given.length) return null;
  return (
    <dl className="asked">
      {given.map(([label, text], index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: two hooks may be alike
        <div key={index}>
          <dt>{label}</dt>
          <dd>{visible(text ?? "")}</dd>
        </div>
      ))}
    </dl>
  );
}

interface TrustProps {
  file: WorktreeSettings | HookSettings;
  what: string;
  approve(): Promise<unknown>;
}

function Trust({ file, what, approve }: TrustProps) {
  if (file.error) return <Callout tone="danger">{file.error}</Callout>;
  if (file.trust !== "unapproved" && file.trust !== "changed") return null;
  const why =
    file.trust === "changed"
      ? "changed since you approved them"
      : "stay off on this machine until you approve them";
  return (
    <Callout
      tone="warning"
      action={
        <Button size="sm" variant="primary" onClick={() => attempt(approve)}>
          Approve
        </Button>
      }
    >
      {what} {why}. Read them first: they run on this machine, as you.
    </Callout>
  );
}

function EditDialog({
  file,
  configure,
  close,
}: {
  file: WorktreeSettings;
  configure: Configure;
  close(): void;
}) {
  const [setup, setSetup] = useState(file.setup ?? "");
  const [teardown, setTeardown] = useState(file.teardown ?? "");
  const save = useAction(() => configure({ setup, teardown }).then(close));
  const code = {
    className: "mono",
    rows: 2,
    spellCheck: false,
    autoCapitalize: "off",
    autoCorrect: "off",
  };
  return (
    <Dialog
      title="Worktree commands"
      description="Each runs with sh in the worktree, for 10 minutes at most. What you save is approved on this machine."
      action="Save"
      submit={save}
      onClose={close}
    >
      <Field label="Setup" hint="Runs in each new worktree before its chat starts.">
        <Textarea autoFocus {...code} value={setup} onChange={(event) => setSetup(event.target.value)} />
      </Field>
      <Field label="Teardown" hint="Runs when Lookout removes a worktree.">
        <Textarea {...code} value={teardown} onChange={(event) => setTeardown(event.target.value)} />
      </Field>
    </Dialog>
  );
}

function Existing({ project }: { project: string }) {
  const worktrees = useCall("worktrees", { project }).data?.worktrees;
  if (!worktrees?.length) return null;
  return (
    <Card>
      {worktrees.map((each) => (
        <Row
          key={each.chat}
          icon={GitBranch}
          title={each.title}
          description={each.kept ?? each.branch}
          onClick={() => navigate(paths.chat(each.chat))}
        >
          {each.archived && <Badge>Archived</Badge>}
        </Row>
      ))}
    </Card>
  );
}
