/** Pick a folder on the host, see what it would bring and run, then install it. */

import { BookOpen, Plug } from "lucide-react";
import { useState } from "react";
import { call, type OutputOf, useAction } from "../api";
import { machineOnScreen } from "../api/machine";
import { Card, Dialog, Row, toast } from "../kit";
import { FolderPicker } from "../projects/FolderPicker";

export type Plugin = OutputOf<"plugins">["plugins"][number];

export function InstallPlugin({ close }: { close(): void }) {
  const [folder, setFolder] = useState("");
  const [tried, setTried] = useState("");
  const [found, setFound] = useState<OutputOf<"preview_plugin"> | null>(null);
  const go = useAction(async () => {
    setTried(folder);
    if (!found) return setFound(await call("preview_plugin", { folder }));
    const { displayName, replaces, on } = await call("install_plugin", { folder });
    toast(`${replaces ? "Updated" : "Installed"} ${displayName}.${on ? "" : "  It starts switched off."}`);
    close();
  });

  const replaces = found?.replaces && `It replaces version ${found.replaces}.`;
  return (
    <Dialog
      title={found ? `${found.displayName} ${found.version}` : "Install plugin"}
      description={found ? found.description : "Pick the folder that holds its plugin.json."}
      action={found ? (found.replaces ? "Update" : "Install") : "Continue"}
      submit={{ ...go, error: tried === folder ? go.error : null }}
      disabled={!folder.trim()}
      onBack={found && (() => setFound(null))}
      onClose={close}
    >
      {found ? (
        <Contents plugin={found} />
      ) : (
        <FolderPicker value={folder} onChange={setFolder} machine={machineOnScreen.get()} />
      )}
      {replaces && <p className="muted">{replaces}</p>}
    </Dialog>
  );
}

export function Contents({ plugin }: { plugin: Plugin }) {
  const { skills = [], connectors = [] } = plugin;
  const about = [plugin.author && `By ${plugin.author}`, plugin.license, plugin.homepage].filter(Boolean);
  return (
    <>
      <Card>
        {skills.map((name) => (
          <Row key={name} icon={BookOpen} title={name} description="Skill" />
        ))}
        {connectors.map(({ id, name, address }) => (
          <Row key={id} icon={Plug} title={name} description={<code>{address}</code>} />
        ))}
        {!skills.length && !connectors.length && <Row title="It has no skills or connectors" />}
      </Card>
      {about.length > 0 && <p className="muted">{about.join(" · ")}</p>}
    </>
  );
}
