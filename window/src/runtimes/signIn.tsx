import type { RuntimeView } from "../api/operations.gen";
import { openDialog } from "../kit";
import { later } from "../shell/later";

const SignInTerminal = later(() => import("./SignInTerminal"), "SignInTerminal");

export function signIn(runtime: RuntimeView): void {
  openDialog((close) => <SignInTerminal runtime={runtime} close={close} />);
}
