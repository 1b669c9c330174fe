/** What features add after the title at the top of a chat, such as a branch. Each reads `useChat()`. */

import type { ComponentType } from "react";

export const topBarBadges: Record<string, ComponentType> = {};
