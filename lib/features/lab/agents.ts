import { stemsOf } from "../../base/names.ts"
import type { Agent } from "../../commands/registry.ts"
import { entryOf, type Settings } from "../../config/schema.ts"
import { READ_TOOLS } from "../../tools/index.ts"

export const LAB_AGENT = "design_lab"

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
        name: `${LAB_AGENT}_model_${stems[index]?.replaceAll("-", "_")}`,
        mode: "subagent",
        description: "Read-only.",
        prompt: "Give your own view of what is asked. You may read the project, but not change it. Cite file and line.",
        tools: READ_TOOLS,
        model,
        variant: variant ?? undefined,
      }),
    ),
  ]
}
