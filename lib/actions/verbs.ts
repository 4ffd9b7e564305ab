import { Refusal, unknownChoice } from "../rules/refusal.ts"
import { jsonText } from "../views/text.ts"
import type { Action, Context, Reply } from "./action.ts"
import { type Flag, parseCall, type Syntax } from "./grammar.ts"

export interface Verb extends Syntax {
  summary: string
  textOptional?: boolean
  /** The word has no default. */
  needsWord?: boolean
  /** Arguments that the verb itself fixes. */
  fixed?: Record<string, unknown>
  /** Handlers load on first use, which keeps both OpenCode's start and the shell's quick. */
  load(): Promise<Action>
}

const text: Flag = { kind: "text" }
const number: Flag = { kind: "number" }
const on: Flag = { kind: "switch" }
const json = on

const briefing: Syntax["flags"] = {
  models: { kind: "commas" },
  file: { kind: "each", field: "files" },
  verbose: on,
  json,
}

/** For the verbs that take over a terminal, which only the shell front end has. */
function inShell(name: "mcp" | "watch"): Action {
  return async (input, context) => {
    const run = context.terminal?.[name]
    if (!run) throw new Refusal(`\`moot ${name}\` runs in a shell.`)
    return run(input, context)
  }
}

const discussion = {
  text: "topic",
  flags: {
    preset: text,
    rounds: number,
    option: { kind: "each", field: "options" },
    agents: { kind: "commas" },
    context: text,
    ...briefing,
  },
  load: async () => (await import("./discuss.ts")).discuss,
} satisfies Omit<Verb, "summary">

export const VERBS: Record<string, Verb> = {
  debate: { ...discussion, summary: "Argue a question from two sides, then judge it", fixed: { mode: "debate" } },
  discuss: { ...discussion, summary: "Build one plan together, or vote on options", fixed: { mode: "collaborative" } },
  ricks: {
    summary: "Draft an answer, and revise it until every reviewer approves",
    text: "task",
    flags: { rounds: number, ...briefing },
    load: async () => (await import("./ricks.ts")).ricks,
  },
  lab: {
    summary: "Have every model answer, plan, revise, or review plans blind",
    text: "prompt",
    textOptional: true,
    flags: { workflow: text, run: text, base: text, ...briefing },
    load: async () => (await import("./lab.ts")).lab,
  },
  review: {
    summary: "Review the git changes, and check the findings",
    text: "prompt",
    textOptional: true,
    fixed: { workflow: "code_review" },
    flags: { base: text, ...briefing },
    load: async () => (await import("./lab.ts")).lab,
  },
  init: {
    summary: "Create .opencode/design-lab.json",
    flags: {},
    load: async () => (await import("./lab-init.ts")).labInit,
  },
  list: {
    summary: "List runs, newest first",
    flags: { limit: number, json },
    load: async () => (await import("./browse.ts")).list,
  },
  show: {
    summary: "Show a run's result",
    word: "run",
    flags: { verbose: on, json },
    load: async () => (await import("./browse.ts")).show,
  },
  replay: {
    summary: "Print every turn of a run",
    word: "run",
    flags: { speed: number, until: number, json },
    load: async () => (await import("./browse.ts")).replay,
  },
  export: {
    summary: "Write a run as md, html, json, jsonl, adr or sarif",
    word: "run",
    flags: { format: text, out: text },
    load: async () => (await import("./export.ts")).exportRun,
  },
  import: {
    summary: "Add a run from a jsonl export",
    word: "file",
    needsWord: true,
    flags: { json },
    load: async () => (await import("./import.ts")).importRun,
  },
  resume: {
    summary: "Continue a paused or killed run",
    word: "run",
    flags: { json },
    load: async () => (await import("./resume.ts")).resume,
  },
  fork: {
    summary: "Branch a run, paying only for what is new",
    word: "run",
    flags: { at: text, rounds: number, seat: { kind: "each", field: "seats" }, note: text, json },
    load: async () => (await import("./fork.ts")).fork,
  },
  stop: {
    summary: "Pause a running run",
    word: "run",
    flags: { json },
    load: async () => (await import("./stop.ts")).stop,
  },
  tally: {
    summary: "Recount a run's ballots, with no model call",
    word: "run",
    flags: { threshold: number, without: { kind: "each" }, json },
    load: async () => (await import("./recount.ts")).recount,
  },
  search: {
    summary: "Find runs by words in their topics, verdicts and turns",
    text: "query",
    flags: { limit: number, json },
    load: async () => (await import("./search.ts")).search,
  },
  stats: {
    summary: "Compare the models across all runs",
    flags: { json },
    load: async () => (await import("./stats.ts")).stats,
  },
  consensus: {
    summary: "Call a consensus function: its name, then its JSON or -",
    text: "text",
    textOptional: true,
    flags: {},
    load: async () => (await import("./consensus.ts")).consensus,
  },
  watch: { summary: "Follow the newest run in this terminal", flags: {}, load: async () => inShell("watch") },
  mcp: { summary: "Serve the consensus functions and past runs over MCP", flags: {}, load: async () => inShell("mcp") },
  forget: {
    summary: "Delete a run and its texts",
    word: "run",
    needsWord: true,
    flags: { json },
    load: async () => (await import("./forget.ts")).forget,
  },
  setup: {
    summary: "Choose models and ricks's settings",
    text: "text",
    textOptional: true,
    flags: { scope: text, json },
    load: async () => (await import("./setup.ts")).setup,
  },
  doctor: {
    summary: "Check the host, settings, models and log",
    flags: { json },
    load: async () => (await import("./doctor.ts")).doctor,
  },
}

/** A task may begin with the word, as in "setup a CI pipeline". What is short is a shortcut, even if mistyped. */
const RICKS_SETUP =
  /^setup\b[.:]?(?=[ \t]*\r?\n|\s*-\s?\[|(?:\s+\S+){0,2}\s*$|\s+(?:reasoning|max|hide|save)(?: +\S+){2,3}\s*$|\s+(?:(?:de)?select|toggle|reasoning|max|strategy|order|timeout|hide|save)\b.{0,300}\n)/i

export function verbNamed(name: string): Verb {
  const verb = Object.hasOwn(VERBS, name) ? VERBS[name] : undefined
  if (!verb) throw unknownChoice("verb", name, Object.keys(VERBS))
  return verb
}

function usageOf(name: string): string {
  const { flags, text, word, summary } = verbNamed(name)
  const listed = Object.entries(flags).map(
    ([flag, { kind }]) => `[--${flag}${kind === "switch" ? "" : kind === "number" ? " n" : " …"}]`,
  )
  const usage = ["moot", name, word && `<${word}>`, ...listed, text && `<${text}>`].filter(Boolean).join(" ")
  return `- \`${usage}\`\n  ${summary}.\n`
}

function help(): string {
  return `${Object.keys(VERBS).map(usageOf).join("")}\nA run is named by its id, a unique prefix, or \`last\`, the default. In OpenCode, type \`/moot <verb>\`.\n`
}

/** Runs what follows `moot`: a line from the chat, or a shell's arguments. */
export async function runLine(source: string | readonly string[], context: Context): Promise<Reply> {
  const name = (typeof source === "string" ? /\S+/.exec(source)?.[0] : source[0]) ?? "help"
  if (["help", "--help", "-h"].includes(name)) {
    const [, about] = typeof source === "string" ? source.trim().split(/\s+/) : source
    return { text: about ? usageOf(about) : help() }
  }
  if (name === "--version") return { text: `${(await import("../../package.json")).version}\n` }
  const verb = verbNamed(name)
  const rest = typeof source === "string" ? source.trim().slice(name.length) : source.slice(1)
  const { json: asJson, help: asHelp, ...input } = parseCall(rest, { ...verb, flags: { ...verb.flags, help: on } })
  if (asHelp) return { text: usageOf(name) }
  const setup = name === "ricks" && RICKS_SETUP.exec(String(input.task))
  if (setup)
    return runLine(
      ["setup", "--scope", "ricks", ...(asJson ? ["--json"] : []), "--", String(input.task).slice(setup[0].length)],
      context,
    )
  if (verb.needsWord && !input[verb.word ?? ""]) throw new Refusal(`Name the ${verb.word}.\n\n${usageOf(name)}`)
  if (verb.text && !verb.textOptional && !input[verb.text])
    throw new Refusal(`Give a ${verb.text}.\n\n${usageOf(name)}`)

  const { print: _, ...silent } = context
  const reply = await (await verb.load())({ ...verb.fixed, ...input }, asJson ? silent : context)
  return asJson ? { ...reply, text: jsonText(reply.json?.() ?? null) } : reply
}
