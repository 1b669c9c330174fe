/** Add custom, which is also where an install link is checked over. */

import { useState } from "react";
import { call, useAction } from "../api";
import type { ConnectorDraft } from "../api/operations.gen";
import { Callout, Dialog, Field, Input, openDialog, Select, Words } from "../kit";
import type { Scope } from "../settings/ScopeMenu";
import { navigate } from "../shell/routes";
import { AddressFields, addressOf, given } from "./AddressFields";
import { connectorsPath } from "./reading";

export const EVERYWHERE: Scope = { owner: {}, name: "Everywhere" };

export function openAddForm(scope: Scope, linked?: ConnectorDraft): void {
  openDialog((close) => <AddDialog {...{ scope, linked, close }} />);
}

/** The Applies field, what was picked in it, and the words for the button. */
export function useApplies({ owner, name }: Scope) {
  const scoped = Boolean(owner.project || owner.agent);
  const [here, setHere] = useState(scoped);
  const options = [
    { value: "here", label: `Only ${owner.agent ? "for" : "in"} ${name}` },
    { value: "everywhere", label: "Everywhere" },
  ];
  const field = scoped && (
    <Field label="Applies" hint={here && "It is written to .lookout/mcp.json there, with no key in it."}>
      <Select
        value={here ? "here" : "everywhere"}
        options={options}
        onChange={(to) => setHere(to === "here")}
      />
    </Field>
  );
  const action = here ? `Add to the ${owner.agent ? "agent" : "project"}` : "Add everywhere";
  return { field, action, owner: here ? owner : {} };
}

function AddDialog({ scope, linked, close }: { scope: Scope; linked?: ConnectorDraft; close(): void }) {
  const [id, setId] = useState(linked?.id ?? "");
  const [address, setAddress] = useState(addressOf(linked?.entry));
  const applies = useApplies(scope);
  const add = useAction(async () => {
    const name = linked?.id === id ? linked.name : "";
    const { key } = await call("add_connector", { ...applies.owner, ...given(address), id: id.trim(), name });
    close();
    navigate(connectorsPath(scope.owner, { connector: key }));
  });
  return (
    <Dialog
      title={linked ? "Add from a link" : "Add a connector"}
      description={linked && "A link filled this in. Add it only if you trust where the link came from."}
      onClose={close}
      action={applies.action}
      submit={add}
      disabled={!id.trim() || !given(address)}
    >
      {linked?.notes.map((note) => (
        <Callout key={note} tone="warning">
          <Words text={note} />
        </Callout>
      ))}
      <Field
        label="ID"
        hint="Letters, digits, _ and -. It names the connector's tools, so it can't change later."
      >
        <Input
          autoFocus={!linked}
          value={id}
          maxLength={64}
          spellCheck={false}
          autoCapitalize="off"
          onChange={(event) => setId(event.target.value)}
        />
      </Field>
      <AddressFields address={address} onChange={setAddress} />
      {applies.field}
    </Dialog>
  );
}
