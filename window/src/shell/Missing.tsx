import { SearchX } from "lucide-react";
import { Button, Empty } from "../kit";
import { navigate, paths } from "./routes";
import { TopBar } from "./TopBar";

/** A whole screen for an address that leads nowhere. */
export function Missing({ what }: { what: "page" | "agent" | "chat" | "project" }) {
  return (
    <>
      <TopBar>
        <h1>Not found</h1>
      </TopBar>
      <Empty
        icon={SearchX}
        title={`This ${what} isn't here`}
        action={<Button onClick={() => navigate(paths.home)}>Go to the start</Button>}
      >
        {what === "page" ? "Check the address." : "It may have been deleted, here or on another device."}
      </Empty>
    </>
  );
}
