import * as v from "valibot"
import {
  Label,
  modelsArgument,
  NAMES_RUN,
  OnOff,
  proveArgument,
  seatingArguments,
  Topic,
  webArgument,
} from "../../commands/arguments.ts"
import { type CallOf, defineCommand, flag, restOfLine } from "../../commands/define.ts"
import type { Feature } from "../../commands/registry.ts"
import { LAB_AGENT, labAgents } from "./agents.ts"
import { asksForSeveralModels, REMINDER } from "./reminder.ts"
import { LAB_SETTINGS } from "./settings.ts"

const WORKFLOWS = ["ask", "plan", "revise", "blind_review", "code_review"] as const
const WORKFLOW_HELP = {
  ask: "Each model answers, and the judge sums up",
  plan: "Each model writes a plan",
  revise: "Each model revises its own plan from the reviews of it",
  blind_review: "Each model scores the others' plans, without knowing their authors",
  code_review: "The same as the verb review, and it writes a folder of files",
}

const args = {
  prompt: restOfLine(v.optional(Topic), "What the models work on", { tool: true }),
  workflow: flag(v.optional(v.picklist(WORKFLOWS), "ask"), "What they do with it", {
    tool: true,
    choices: () => WORKFLOWS.map((name) => [name, WORKFLOW_HELP[name]]),
  }),
  run: flag(v.optional(Label), "The plans to revise or review, by run id or folder", {
    tool: "Earlier plans; default latest",
    ...NAMES_RUN,
  }),
  base: flag(v.optional(Label), "For a code review, also take the commits since this branch", {
    tool: "Git ref to review from",
  }),
  ...seatingArguments,
  models: { ...modelsArgument, tool: "Names or numbers; default all" },
  prove: proveArgument,
}
export type LabCall = CallOf<typeof args>

const lab = defineCommand({
  verb: "lab",
  callsModels: true,
  summary: "Have every model answer, plan, revise, or review plans blind",
  example: "--workflow plan Add login with OAuth",
  tool: {
    name: "design_lab_run",
    description:
      "Have several models answer, plan, revise or blind-review plans, or review the git changes. Use only when asked.",
  },
  args,
  load: async () => (await import("./start.ts")).startLab,
})

const shortArgs = {
  prompt: restOfLine(Topic, "What the models work on"),
  ...seatingArguments,
  web: webArgument,
  prove: proveArgument,
}
const MCP_ARGS = ["prompt", "files", "models"]

const ask = defineCommand({
  verb: "ask",
  mcp: {
    name: "ask",
    description: "Get a second opinion: several models read the project and answer, and a judge sums up.",
    args: MCP_ARGS,
  },
  summary: "Have every model answer a question, then sum up",
  example: "--file README.md Name the risks in this design",
  callsModels: true,
  args: shortArgs,
  load: async () => async (call, context) =>
    (await import("./start.ts")).startLab({ ...call, workflow: "ask" }, context),
})

const planArgs = {
  ...shortArgs,
  revise: flag(OnOff, "Rewrite the latest final plan, with your text and your edits to its file"),
}
export type PlanCall = CallOf<typeof planArgs>

const plan = defineCommand({
  verb: "plan",
  mcp: {
    name: "plan",
    description: "Have several models each write a plan, rank them blind, and combine the best into one.",
    args: MCP_ARGS,
  },
  summary: "Have every model write a plan, then combine the best",
  example: "Add login with OAuth",
  callsModels: true,
  args: planArgs,
  load: async () => async (call, context) =>
    call.revise
      ? (await import("./rewrite.ts")).startRewrite(call, context)
      : (await import("./start.ts")).startLab({ ...call, workflow: "plan", combines: true }, context),
})

const init = defineCommand({
  verb: "init",
  slash: "design-lab:init",
  summary: "Create .opencode/design-lab.json",
  group: "setup",
  json: false,
  args: {},
  load: async () => (await import("./init.ts")).initLab,
})

/** Nothing, or flags that name the workflow. Anything else is for the chat's model to make sense of. */
const NAMES_WORKFLOW = /^\s*(?:$|-h\s*$|--(?:.*\s--)?(?:workflow|help)\b)/s

const briefs = (): Promise<typeof import("./briefs.ts")> => import("./briefs.ts")

export const feature: Feature = {
  switch: "lab",
  settings: LAB_SETTINGS,
  protocol: async () => (await import("./protocol.ts")).labProtocol,
  commands: [ask, plan, lab, init],
  slashCommands: [
    {
      name: "design-lab:ask",
      description: lab.summary,
      route: async (text) =>
        NAMES_WORKFLOW.test(text) ? { line: `lab ${text}` } : { prompt: (await briefs()).routingBrief(text) },
    },
    {
      name: "design-lab:journal",
      description: "Record recent decisions in .journal/",
      route: async (text, context) => ({ prompt: await (await briefs()).journalBrief(text, context) }),
    },
    {
      name: "design-lab:repowiki",
      description: "Write or update the repository's wiki in .repowiki/",
      route: async (text, { project }) => ({ prompt: await (await briefs()).wikiBrief(text, project.root) }),
    },
  ],
  skills: ["design-lab"],
  agents: labAgents,
  reminderFor: (message, agent) => (agent !== LAB_AGENT && asksForSeveralModels(message) ? REMINDER : null),
}
