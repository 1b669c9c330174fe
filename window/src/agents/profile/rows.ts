/** The settings in an agent's profile, a card at a time. Each is one line that says its value, and opens to a body or a view. */

import type { ComponentType } from "react";
import { MemorySwitches, MemoryValue } from "../../memory/Switches";
import { AgentRoutines, RoutinesValue } from "../../routines/profile";
import { later, laterInPlace } from "../../shell/later";
import { LimitsAndAccess } from "../../teams/Access";
import { Allowed, AllowedValue, Fallbacks, FallbacksValue } from "../../usage/AgentModels";
import { LimitsValue } from "../../usage/Limits";
import { Instructions, InstructionsValue } from "./Instructions";
import type { RowProps, ViewProps } from "./props";
import {
  Conversation,
  ConversationValue,
  Model,
  ModelValue,
  Projects,
  ProjectsValue,
  ShowWork,
} from "./settings";

export interface ProfileRow {
  title: string;
  /** Words; or, in a row with no body, a control such as a switch. */
  Value: ComponentType<RowProps>;
  Body?: ComponentType<RowProps>;
  /** A `SettingsPage` in the profile's place. Beside a body, it is for one of the body's items. */
  View?: ComponentType<ViewProps>;
}

const connectors = () => import("../../connectors/AgentConnectors");
const secrets = () => import("../../secrets/Secrets");
const logins = () => import("../../browser/Logins");
const sandbox = () => import("../../sandbox/Sandbox");

export const profileCards: Record<string, ProfileRow[]> = {
  role: [
    { title: "Instructions", Value: InstructionsValue, Body: Instructions },
    { title: "Routines", Value: RoutinesValue, View: AgentRoutines },
    { title: "Projects", Value: ProjectsValue, Body: Projects },
    { title: "Memory", Value: MemoryValue, Body: MemorySwitches },
  ],
  models: [
    { title: "Model", Value: ModelValue, Body: Model },
    { title: "Fallback models", Value: FallbacksValue, Body: Fallbacks },
    { title: "Allowed models", Value: AllowedValue, Body: Allowed },
  ],
  reach: [
    {
      title: "Connectors",
      Value: laterInPlace(connectors, "ConnectorsValue"),
      Body: laterInPlace(connectors, "AgentConnectors"),
      View: later(() => import("../../connectors/ConnectorPage"), "AgentConnector"),
    },
    {
      title: "Secrets",
      Value: laterInPlace(secrets, "SecretsValue"),
      Body: laterInPlace(secrets, "Secrets"),
    },
    { title: "Logins", Value: laterInPlace(logins, "LoginsValue"), Body: laterInPlace(logins, "Logins") },
    {
      title: "Sandbox",
      Value: laterInPlace(sandbox, "SandboxValue"),
      Body: laterInPlace(sandbox, "AgentSandbox"),
    },
    { title: "Limits and access", Value: LimitsValue, Body: LimitsAndAccess },
  ],
  chat: [
    { title: "Show work", Value: ShowWork },
    { title: "Conversation", Value: ConversationValue, Body: Conversation },
  ],
};
