// The official TypeScript client lands one change. Arguments: the server URL, a token, a project, and
// how to settle the protocol's revision.

import { createRequire } from "node:module";

const require = createRequire(new URL("../../window/", import.meta.url));
const { Client, StreamableHTTPClientTransport } = require("@modelcontextprotocol/client");
const [url, token, project, mode] = process.argv.slice(2);

const client = new Client({ name: "Second client", version: "1" }, { versionNegotiation: { mode } });
const requestInit = { headers: { Authorization: `Bearer ${token}` } };
await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
const tool = async (name, given) =>
  (await client.callTool({ name: `lookout_${name}`, arguments: given })).structuredContent;

// Once it has the list, the client holds each answer to its tool's output schema.
const { tools } = await client.listTools();
const { chat } = await tool("delegate", { project, prompt: "Greet.", title: "A test", worktree: true });
const seen = {
  revision: client.getNegotiatedProtocolVersion(),
  tools: tools.length,
  check: await tool("check", { chat, wait: 50 }),
  changes: await tool("changes", { chat }),
  merge: await tool("merge_worktree", { chat }),
  refused: await tool("stop", { chat: "none" }),
};
console.log(JSON.stringify(seen));
await client.close();
