/** Where a connector runs, as a form has it. */

import type { ConnectorDetail } from "../api/operations.gen";
import { Field, Input, Select, Textarea } from "../kit";

export interface Address {
  transport: "http" | "stdio";
  url: string;
  command: string;
  args: string;
}

export function addressOf({ url, command, args }: Partial<ConnectorDetail["entry"]> = {}): Address {
  return {
    transport: command ? "stdio" : "http",
    url: url ?? "",
    command: command ?? "",
    args: args?.join("\n") ?? "",
  };
}

/** For an operation's input. Null while it is empty. */
export function given({ transport, url, command, args }: Address) {
  if (transport === "http") return url.trim() ? { url: url.trim() } : null;
  const lines = args.split("\n").map((line) => line.trim());
  return command.trim() ? { command: command.trim(), args: lines.filter(Boolean) } : null;
}

const TRANSPORTS = [
  { value: "http", label: "Remote URL" },
  { value: "stdio", label: "Local command" },
] as const;

export function AddressFields({ address, onChange }: { address: Address; onChange(address: Address): void }) {
  const bound = (name: "url" | "command" | "args") => ({
    value: address[name],
    spellCheck: false,
    autoCapitalize: "off",
    onChange: (event: { target: { value: string } }) => onChange({ ...address, [name]: event.target.value }),
  });
  return (
    <>
      <Field label="Transport">
        <Select
          value={address.transport}
          options={TRANSPORTS}
          onChange={(transport) => onChange({ ...address, transport })}
        />
      </Field>
      {address.transport === "http" ? (
        <Field label="URL">
          <Input inputMode="url" placeholder="https://mcp.example.com/mcp" {...bound("url")} />
        </Field>
      ) : (
        <>
          <Field label="Command" hint="It runs on Lookout's machine, as you.">
            <Input placeholder="npx" {...bound("command")} />
          </Field>
          <Field label="Arguments" hint="One on each line.">
            <Textarea rows={Math.max(3, address.args.split("\n").length)} {...bound("args")} />
          </Field>
        </>
      )}
    </>
  );
}
