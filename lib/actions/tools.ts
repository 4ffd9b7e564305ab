import type * as v from "valibot"
import type { Feature } from "../config/schema.ts"
import { check } from "../rules/check.ts"
import type { Action } from "./action.ts"
import { AdvisorCall, DiscussCall, LabCall, mootCall, NoArguments, RicksCall } from "./calls.ts"
import { verbNamed } from "./verbs.ts"

/** Every description here goes into each of the lead model's requests, so each word has to earn its place. */
export interface Tool {
  name: string
  description: string
  /** Added to the system prompt. */
  hint?: string
  schema: v.GenericSchema
  run: Action
}

function through(verb: string): Action {
  return async (input, context) => (await verbNamed(verb).load())(input, context)
}

const FEATURE_TOOLS: (Tool & { feature: Feature })[] = [
  {
    name: "group_discuss",
    feature: "discuss",
    description:
      "Have several models debate a question or build a plan together; returns a verdict, tally and dissent. " +
      "Costs many model calls: use it when asked, or for a hard decision. Seats see only what you pass and the project's files.",
    schema: DiscussCall,
    run: through("debate"),
  },
  {
    name: "group_discuss_context",
    feature: "discuss",
    description: "Show the settings, presets, roles and models that group_discuss can use.",
    schema: NoArguments,
    run: through("doctor"),
  },
  {
    name: "ricks",
    feature: "ricks",
    description: "Draft an answer or plan, and have several models revise it until all approve. Use only when asked.",
    schema: RicksCall,
    run: through("ricks"),
  },
  {
    name: "design_lab_run",
    feature: "lab",
    description:
      "Have several models answer, plan, revise or blind-review plans, or review the git changes. Use only when asked.",
    schema: LabCall,
    run: through("lab"),
  },
  {
    name: "advisor",
    feature: "advisor",
    description: "Ask a stronger model, which sees this conversation, for short guidance.",
    hint: "Call `advisor` only when you are truly blocked after trying at least one concrete approach. Its calls are few.",
    schema: AdvisorCall,
    run: async (input, context) => (await import("./advisor.ts")).advisor(input, context),
  },
]

function mootTool(schema: ReturnType<typeof mootCall>): Tool {
  return {
    name: "moot",
    description: "Past multi-model runs: search what was decided before, show, resume or stop one.",
    schema,
    async run(input, context) {
      const { action, run, query } = check(schema, input, "Bad argument")
      if (action.endsWith("_panel")) return (await import("./pane.ts")).setPane(context, action === "open_panel")
      const { text, word } = verbNamed(action)
      return through(action)(text ? { [text]: query ?? run } : word && run ? { [word]: run } : {}, context)
    },
  }
}

/** A feature that is switched off adds nothing to the lead model's requests. */
export function toolsWithout(disabled: readonly Feature[]): Tool[] {
  const own = FEATURE_TOOLS.filter(({ feature }) => !disabled.includes(feature))
  const skills = !disabled.includes("skills")
  return own.length || skills ? [...own, mootTool(mootCall(skills))] : []
}
