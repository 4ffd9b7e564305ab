import { entryOf, type Settings } from "../config/schema.ts"
import { agentNameOf, MODEL_AGENT, stemsOf } from "../rules/slug.ts"
import { READ_TOOL_NAMES } from "../workspace/read-tools.ts"

export interface Agent {
  name: string
  mode: "all" | "primary" | "subagent"
  prompt: string
  description?: string
  hidden?: boolean
  /** The only tools that it has. Without this it has the user's usual ones. */
  tools?: readonly string[]
  model?: string
  variant?: string | undefined
}

/** OpenCode lists every subagent to the lead model, even a hidden one. A hidden primary agent costs it nothing. */
export function hiddenAgent(name: string): Agent {
  return { name, mode: "primary", hidden: true, prompt: "moot", tools: [] }
}

/** The agent that every seat runs as. */
export const SEAT_AGENT = "moot-seat"
export const LAB_AGENT = "design_lab"

export function isOwnAgent(name: string): boolean {
  return name.startsWith("moot-") || name.startsWith(LAB_AGENT)
}

/** A model's own subagent, which users mention directly. It has a seat's tools. */
export function isReader(agent: string | undefined): boolean {
  return agent?.startsWith(MODEL_AGENT) ?? false
}

export function labAgents({ models }: Settings): Agent[] {
  const entries = models.map(entryOf)
  const stems = stemsOf(entries.map(({ model }) => model))
  return [
    {
      name: LAB_AGENT,
      mode: "all",
      description: "Runs design_lab_run.",
      prompt:
        "You run the design lab. Answer each request by calling design_lab_run once, with the workflow that fits, and report " +
        "its result faithfully. Put into its prompt whatever the models need from this chat. If the user names models, pass " +
        "their words in models; if the tool answers with candidates, ask which was meant. Start no subagents, and write no files.",
    },
    ...entries.map(
      ({ model, variant }, index): Agent => ({
        name: agentNameOf(stems[index] ?? ""),
        mode: "subagent",
        description: "Read-only.",
        prompt: "Give your own view of what is asked. You may read the project, but not change it. Cite file and line.",
        tools: READ_TOOL_NAMES,
        model,
        variant: variant ?? undefined,
      }),
    ),
  ]
}
