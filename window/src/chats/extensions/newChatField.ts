/** What a field of the New chat screen is given. */

import type { InputOf, Project } from "../../api";

export type StartFields = Partial<InputOf<"delegate">>;

export interface NewChatFieldProps {
  project: Project;
  /** What will go to `delegate` with the prompt. It is emptied when the project changes. */
  fields: StartFields;
  onChange(changes: StartFields): void;
}
