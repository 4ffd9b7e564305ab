import type { Agent } from "../../commands/registry.ts"

/** The agent that every seat runs as. */
export const SEAT_AGENT = "moot-seat"

/** OpenCode lists every subagent to the chat's model, even a hidden one. A hidden primary agent costs it nothing. */
export function hiddenAgent(name: string): Agent {
  return { name, mode: "primary", hidden: true, prompt: "moot", tools: [] }
}
