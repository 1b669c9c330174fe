import { useState } from "react";
import type { OutputOf } from "../api";
import { Card, CopyButton, Group, Row, Tabs, Words } from "../kit";

const SETUPS = [
  {
    value: "claude",
    label: "Claude Code",
    text: (url: string) => `claude mcp add --scope user --transport http lookout ${url}`,
    how: "Run this in a terminal. Then type `/mcp` in Claude Code, and sign in.",
  },
  {
    value: "codex",
    label: "Codex",
    text: (url: string) => `codex mcp add lookout --url ${url}\ncodex mcp login lookout`,
    how: "Run these in a terminal.",
  },
  {
    value: "cursor",
    label: "Cursor",
    text: (url: string) => JSON.stringify({ mcpServers: { lookout: { url } } }, null, 2),
    how: "Put this in `~/.cursor/mcp.json`. Then connect from Cursor's MCP settings.",
  },
  {
    value: "stdio",
    label: "Other",
    text: () => JSON.stringify({ mcpServers: { lookout: { command: "lookout", args: ["mcp"] } } }, null, 2),
    how: "Give the app the server URL. On Lookout's own machine it can run `lookout mcp` instead, with no sign-in. A script can send a token from `lookout token`.",
  },
] as const;

export function Connect({ serverUrl, publicServerUrl }: OutputOf<"apps">) {
  const [tab, setTab] = useState<(typeof SETUPS)[number]["value"]>("claude");
  const setup = SETUPS.find((each) => each.value === tab) ?? SETUPS[0];
  // The app most likely runs where this browser does.
  const remote = publicServerUrl?.startsWith(`${location.origin}/`) && publicServerUrl;
  const url = remote || serverUrl;
  const other = remote ? serverUrl : publicServerUrl;
  return (
    <Group title="Connect an app">
      <Card>
        <Row title="Server URL" description={url}>
          <CopyButton text={url} label="Copy the server URL" />
        </Row>
        {other && (
          <Row title={remote ? "On Lookout's own machine" : "From another machine"} description={other}>
            <CopyButton text={other} label="Copy the other URL" />
          </Row>
        )}
        <Tabs className="app-setups" label="Set-up" tabs={SETUPS} value={tab} onChange={setTab}>
          <div className="stack app-setup">
            <p className="muted">
              <Words text={setup.how} />
            </p>
            <div className="app-snippet">
              <pre>{setup.text(url)}</pre>
              <CopyButton text={setup.text(url)} label="Copy the set-up" />
            </div>
          </div>
        </Tabs>
      </Card>
    </Group>
  );
}
