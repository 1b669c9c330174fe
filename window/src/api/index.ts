export { call, type InputOf, type Operation, type OutputOf, Refused } from "./call";
export { type Action, type Answer, useAction, useCall } from "./hooks";
export {
  type Agent,
  type Chat,
  type Machine,
  onChanged,
  type Project,
  type Section,
  type Sidebar,
  sidebar,
  useSidebar,
} from "./sidebar";
export { link, type WatchEvent, type WatchInput, watch } from "./watch";
