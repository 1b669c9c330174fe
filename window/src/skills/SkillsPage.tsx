/** Settings › Skills: what applies in the chosen scope, by where it comes from. */

import { BookOpen, Copy, Eye, Pencil, Plus, SearchX, Trash2 } from "lucide-react";
import { useState } from "react";
import { call, type OutputOf, useCall } from "../api";
import {
  attempt,
  Badge,
  Button,
  Card,
  confirm,
  copy,
  Empty,
  Group,
  Input,
  Loaded,
  MoreMenu,
  matches,
  openDialog,
  Row,
  SettingsPage,
  Switch,
  Words,
} from "../kit";
import { type Scope, ScopeMenu, useScope } from "../settings/ScopeMenu";
import { NewSkill } from "./NewSkill";
import { openSkill } from "./SkillEditor";
import "./skills.css";

type Skill = OutputOf<"skills">["skills"][number];

const FILTER_FROM = 12;
const ORDER = ["project", "agent", "everywhere", "plugin", "built_in"];

function groupOf({ source, plugin }: Skill, scope: Scope): string {
  if (source === "plugin") return `From ${plugin}`;
  return source === "built_in" ? "Built in" : source === "everywhere" ? "Everywhere" : `In ${scope.name}`;
}

export function SkillsPage() {
  const scope = useScope();
  const answer = useCall("skills", scope.owner, { refreshOn: ["skills"] });

  return (
    <SettingsPage
      title="Skills"
      description="Playbooks that a model reads when a task fits. Type @ in a message to send one."
      actions={<ScopeMenu page="skills" />}
    >
      <Loaded answer={answer} rows={4}>
        {({ skills, harnesses }) => (
          <>
            <Skills {...{ skills, scope }} />
            <Card>
              <Row
                title="Read other agents' skills and rules"
                description="The skills kept for Claude Code, for Codex and in .agents, and their global rules files. Lookout never changes them."
              >
                <Switch checked={harnesses} onChange={(on) => attempt(call("set_harness_skills", { on }))} />
              </Row>
            </Card>
          </>
        )}
      </Loaded>
    </SettingsPage>
  );
}

function Skills({ skills, scope }: { skills: Skill[]; scope: Scope }) {
  const [typed, setTyped] = useState("");
  const filter = skills.length >= FILTER_FROM ? typed : "";
  const shown = skills
    .filter((skill) => matches(filter, `${skill.name} ${skill.description} ${skill.harness ?? ""}`))
    .sort((a, b) => ORDER.indexOf(a.source) - ORDER.indexOf(b.source));
  const own = scope.owner.project || scope.owner.agent ? `In ${scope.name}` : "Everywhere";
  const groups = new Map<string, Skill[]>(filter ? [] : [[own, []]]);
  for (const skill of shown)
    groups.set(groupOf(skill, scope), [...(groups.get(groupOf(skill, scope)) ?? []), skill]);
  const add = (
    <Button icon={Plus} onClick={() => openDialog((close) => <NewSkill {...{ scope, close }} />)}>
      New skill
    </Button>
  );
  return (
    <>
      {skills.length >= FILTER_FROM && (
        <Input
          type="search"
          aria-label="Find a skill"
          placeholder="Find a skill"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
      )}
      {!groups.size && <Empty icon={SearchX} title="No skill matches" />}
      {[...groups].map(([title, rows]) => (
        <Group key={title} title={title} actions={title === own && add}>
          <Card>
            {!rows.length && (
              <Empty
                icon={BookOpen}
                title={own === "Everywhere" ? "No skills of your own yet" : `No skills in ${scope.name} yet`}
              >
                Write down once how a release, a review or a report is done here.
              </Empty>
            )}
            {rows.map((skill) => (
              <SkillRow key={skill.path} {...{ skill, scope }} />
            ))}
          </Card>
        </Group>
      ))}
    </>
  );
}

function SkillRow({ skill, scope }: { skill: Skill; scope: Scope }) {
  const { name, path, error, overriddenBy } = skill;
  const which = { ...scope.owner, name, path };
  async function remove() {
    const body = `This deletes ${path.slice(0, path.lastIndexOf("/"))} and all that is in it.`;
    if (await confirm({ title: `Delete ${name}?`, body, action: "Delete", danger: true })) {
      await call("delete_skill", which);
    }
  }
  const title = (
    <>
      <button type="button" className="skill-name" onClick={() => openSkill(which)}>
        {name}
      </button>
      {skill.harness && <Badge>{skill.harness}</Badge>}
      {skill.onlyOnRequest && <Badge>Only with @</Badge>}
      {overriddenBy && <Badge tone="warning">Overridden</Badge>}
      {error && <Badge tone="danger">Can't be read</Badge>}
    </>
  );
  const words = error ?? (overriddenBy ? `Used in its place: ${overriddenBy}.` : null);
  return (
    <Row
      icon={BookOpen}
      title={title}
      description={words ? <Words text={words} /> : <span className="clamp">{skill.description}</span>}
    >
      <Switch checked={skill.on} onChange={(on) => attempt(call("set_skill", { ...which, on }))} />
      <MoreMenu
        of={name}
        items={[
          {
            label: skill.editable ? "Edit" : "View",
            icon: skill.editable ? Pencil : Eye,
            onSelect: () => openSkill(which),
          },
          { label: "Copy path", icon: Copy, onSelect: () => copy(path) },
          skill.editable && { label: "Delete", icon: Trash2, danger: true, onSelect: remove },
        ]}
      />
    </Row>
  );
}
