/**
 * The machine that the open screen is about. The host finds a chat, an agent or a project by itself; what belongs
 * to a machine as a whole, such as its models, is asked of this one.
 */

import { createStore } from "../kit/store";
import type { Operations, Watches } from "./operations.gen";

/** Its name. Null is the machine that serves this window. */
export const machineOnScreen = createStore<string | null>(null);

export const OFFLINE = "lookout_unreachable";

const PER_MACHINE = new Set<string>([
  "models",
  "providers",
  "add_provider",
  "remove_provider",
  "configure_models",
  "configure_model",
  "find_local_servers",
  "runtimes",
  "add_runtime",
  "install_runtime",
  "check_runtime",
  "remove_runtime",
  "open_runtime_sign_in",
  "watch_runtime_sign_in",
  "type_in_runtime_sign_in",
  "resize_runtime_sign_in",
  "close_runtime_sign_in",
  "usage",
  "usage_local",
  "recheck_plans",
  "capacity",
  "set_capacity",
  "team_controls",
  "set_allowance",
  "skills",
  "skill",
  "create_skill",
  "save_skill",
  "delete_skill",
  "set_skill",
  "set_harness_skills",
  "plugins",
  "preview_plugin",
  "install_plugin",
  "set_plugin",
  "uninstall_plugin",
  "status",
  "wakefulness",
  "set_wakefulness",
  "backup",
  "restart",
  "connectors",
  "connector",
  "add_connector",
  "add_connectors",
  "preview_connectors",
  "configure_connector",
  "remove_connector",
  "trust_connector",
  "test_connector",
  "switch_connector",
  "place_connector",
  "switch_connector_tool",
  "set_connector_key",
  "remove_connector_key",
  "connector_activity",
  "connector_link",
  "connector_credentials",
  "connector_public_key",
  "rotate_connector_key",
  "save_connector_client",
  "sign_in_connector",
  "sign_out_connector",
  "sync_status",
  "sync_now",
  "gmail",
  "set_gmail_client",
  "remove_gmail_client",
  "link_gmail",
  "unlink_gmail",
  "training",
  "set_training",
] satisfies (keyof Operations | keyof Watches)[]);

const OWNERS = ["machine", "chat", "agent", "project"];

/** The input with its machine. Pass `machine: null` to stay on the one that serves this window. */
export function aimed<Input>(operation: string, input: Input, machine = machineOnScreen.get()): Input {
  if (!machine || !input || !PER_MACHINE.has(operation)) return input;
  const given = input as Record<string, unknown>;
  return given.machine === null || OWNERS.some((field) => given[field]) ? input : { ...input, machine };
}
