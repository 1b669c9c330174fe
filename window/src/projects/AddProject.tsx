import { Folder, GitBranch, NotebookPen } from "lucide-react";
import { useEffect, useState } from "react";
import { call, useAction, useSidebar } from "../api";
import { Callout, Dialog, Empty, Field, Input, Tabs, useStore } from "../kit";
import { MachineSelect } from "../machines/MachineSelect";
import { navigate, paths } from "../shell/routes";
import { arrived } from "../sidebar/actions";
import { dropped } from "./dropped";
import { FolderPicker } from "./FolderPicker";

const WAYS = [
  { value: "folder", label: "Folder", icon: Folder },
  { value: "clone", label: "Clone", icon: GitBranch },
  { value: "scratch", label: "Scratch", icon: NotebookPen },
] as const;

/** A worktree, a second clone or a subfolder belongs to the project that its repository already has. */
function projectOf(folder: string, machine: string | null) {
  if (!/^[/~]/.test(folder)) return undefined;
  return call("projects", { project: folder, machine }).then(
    ({ projects }) => projects[0],
    () => undefined,
  );
}

export function AddProject({ close }: { close(): void }) {
  const [way, setWay] = useState<(typeof WAYS)[number]["value"]>("folder");
  const [machine, setMachine] = useState<string | null>(null);
  const [folders, setFolders] = useState(new Map<string | null, string>());
  const folder = folders.get(machine) ?? "";
  const setFolder = (path: string) => setFolders((old) => new Map(old).set(machine, path));
  const drop = useStore(dropped);
  useEffect(() => {
    if (!drop) return;
    setWay("folder");
    const { path } = drop;
    if (!path) return;
    setMachine(null);
    setFolders((old) => new Map(old).set(null, path));
  }, [drop]);
  const [address, setAddress] = useState("");
  const [into, setInto] = useState("");
  const several = useSidebar().machines.length > 1;
  const last = folder.split("/").findLast(Boolean);
  const plan = {
    folder: { input: { folder }, ready: !!folder.trim(), action: last ? `Add “${last}”` : "Add" },
    clone: {
      input: { clone: address.trim(), folder: into.trim() || null },
      ready: !!address.trim(),
      action: "Clone",
    },
    scratch: { input: { scratch: true }, ready: true, action: "Open Scratch" },
  }[way];
  const asked = JSON.stringify([plan.input, machine]);
  const [tried, setTried] = useState("");
  const add = useAction(async () => {
    setTried(asked);
    const opened = way === "folder" ? folder.trim().replace(/(?<=.)\/+$/, "") : undefined;
    const known = opened && (await projectOf(opened, machine));
    const { project, folder: own } = known || (await call("create_project", { ...plan.input, machine }));
    await arrived(({ projects }) => projects.some((each) => each.project === project));
    close();
    navigate(paths.newChat(project, known && !own.endsWith(opened.replace(/^~/, "")) ? opened : undefined));
  });
  return (
    <Dialog
      title="Add a project"
      description={`A folder on ${several ? "one of your machines" : "the machine that runs Lookout"}, for chats and agents to work in.`}
      action={add.busy && way === "clone" ? "Cloning" : plan.action}
      submit={{ ...add, error: tried === asked ? add.error : null }}
      disabled={!plan.ready}
      onClose={close}
    >
      {drop && !drop.path && (
        <Callout>
          Your browser doesn't say where “{drop.name}” is. Find it below, or paste its path. To attach what is
          in it to a message, drop the files themselves.
        </Callout>
      )}
      {several && (
        <Field label="Machine">
          <MachineSelect value={machine} onChange={setMachine} />
        </Field>
      )}
      <Tabs label="Where it comes from" className="add-project" tabs={WAYS} value={way} onChange={setWay}>
        {way === "folder" && (
          <FolderPicker key={machine} machine={machine} value={folder} onChange={setFolder} />
        )}
        {way === "clone" && (
          <div className="stack">
            <Field label="Repository" hint="Cloned with that machine's own git credentials.">
              <Input
                placeholder="git@example.org:team/app.git"
                autoCapitalize="off"
                spellCheck={false}
                value={address}
                onChange={(event) => setAddress(event.target.value)}
              />
            </Field>
            <Field label="Into" hint="A full path. Leave it empty to keep the clone in Lookout's own folder.">
              <Input
                autoCapitalize="off"
                spellCheck={false}
                value={into}
                onChange={(event) => setInto(event.target.value)}
              />
            </Field>
          </div>
        )}
        {way === "scratch" && (
          <Empty icon={NotebookPen} title="For work that belongs to no project">
            Scratch is a plain folder that Lookout keeps for questions, drafts and experiments.
          </Empty>
        )}
      </Tabs>
    </Dialog>
  );
}
