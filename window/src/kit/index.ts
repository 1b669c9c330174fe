export { askForText, confirm } from "./ask";
export { Button, CopyButton, IconButton, Spinner } from "./Button";
export { copy, download } from "./clipboard";
export { Dialog, Dialogs, Modal, openDialog } from "./Dialog";
export {
  Field,
  Input,
  Labelled,
  type Option,
  SavedInput,
  SecretInput,
  Select,
  Slider,
  Switch,
  Textarea,
} from "./Field";
export { Form } from "./Form";
export { isPressed, keysLabel } from "./keys";
export { ContextMenu, Menu, type MenuAction, type MenuItem, MoreMenu } from "./Menu";
export { usePhone } from "./media";
export { Card, Fold, Group, PageExtras, Row, SettingsPage } from "./Page";
export { Popover } from "./Popover";
export { type Problem, problemOf } from "./problem";
export { Resizer } from "./Resizer";
export { Badge, Callout, Empty, Failed, Loaded, Loading, Refusal, type Tone, Words } from "./States";
export { createStore, deviceStore, type Store, useStore } from "./store";
export { Tabs } from "./Tabs";
export { Toasts } from "./Toasts";
export { Kbd, Tooltip, TooltipProvider } from "./Tooltip";
export { age, fromNow, moment, onOwnClock, timeOfDay, useMinute } from "./time";
export { attempt, toast, toastError } from "./toast";
export { matches, useListbox } from "./useListbox";
