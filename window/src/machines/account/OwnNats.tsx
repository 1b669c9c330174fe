import { Field, Textarea } from "../../kit";

export interface OwnNats {
  credentials: string | null;
  authority: string | null;
}

export const NO_OWN_NATS: OwnNats = { credentials: null, authority: null };

/** What a machine needs to sign in to the user's own NATS. */
export function OwnNatsFields({ value, onChange }: { value: OwnNats; onChange(value: OwnNats): void }) {
  const field = (name: keyof OwnNats) => (
    <Textarea
      rows={2}
      spellCheck={false}
      value={value[name] ?? ""}
      onChange={(event) => onChange({ ...value, [name]: event.target.value || null })}
    />
  );
  return (
    <>
      <Field label="NATS credentials" hint="A .creds file's text, an nkey seed, user:password, or a token.">
        {field("credentials")}
      </Field>
      <Field label="Certificate authority" hint="As PEM, if the system doesn't trust your NATS already.">
        {field("authority")}
      </Field>
    </>
  );
}
