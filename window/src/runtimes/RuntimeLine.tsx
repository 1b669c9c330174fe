/** Over the message box of a chat on a runtime: what holds there, and its sign-in when that is what stopped it. */

import { Info, LogIn } from "lucide-react";
import { useChat } from "../chats/context";
import { Button } from "../kit";
import { useModels } from "../models/models";
import { showWhatHolds } from "./Holds";
import { useRuntimes } from "./Runtimes";
import { signIn } from "./signIn";
import "./runtimes.css";

export function RuntimeLine() {
  const chat = useChat();
  const models = useModels().data;
  const name = (chat.runningOn ?? chat.model ?? models?.default)?.split("/")[0];
  const isRuntime = !!models?.models.some((each) => each.provider === name && each.runtime === "acp");
  const runtime = useRuntimes(isRuntime).data?.runtimes.find((each) => each.name === name);
  if (!runtime) return null;
  return (
    <div className="inline runtime-line">
      {runtime.problem?.code === "sign_in" && runtime.signIn && (
        <Button size="sm" icon={LogIn} onClick={() => signIn(runtime)}>
          Sign in to {runtime.title}
        </Button>
      )}
      <Button size="sm" variant="ghost" icon={Info} onClick={() => showWhatHolds(runtime)}>
        What holds on {runtime.title}
      </Button>
    </div>
  );
}
