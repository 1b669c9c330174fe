/** The modes of a chat, in words. */

export const MODES = [
  { value: "auto", label: "Auto", description: "Runs every tool without asking" },
  { value: "ask", label: "Ask", description: "Waits for your approval of each change and command" },
  { value: "plan", label: "Plan", description: "Only reads, and replies with a plan" },
] as const;
