import "./kit/base.css";
import { createRoot } from "react-dom/client";
import { followSidebar } from "./api/sidebar";
import { App } from "./shell/App";
import { signIn, takeCode } from "./shell/signIn";

const code = takeCode();
(code ? signIn(code) : Promise.resolve()).finally(followSidebar);
createRoot(document.getElementById("root") as HTMLElement).render(<App />);
