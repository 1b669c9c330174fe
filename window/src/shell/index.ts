export { later } from "./later";
export { Missing } from "./Missing";
export { navigate, paths } from "./routes";
export { SHORTCUTS, useShortcut } from "./shortcuts";
export { TopBar } from "./TopBar";
