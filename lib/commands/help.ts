import { type Block, code, line, section, table } from "../render/blocks.ts"
import { toChat } from "../render/markdown.ts"
import type { Command, Context } from "./command.ts"
import { isOptional, listChoices } from "./define.ts"
import { DAILY_VERBS } from "./registry.ts"
import { type TypedArgument, typedArguments } from "./syntax.ts"

const GROUPS = {
  ask: "More ways to ask",
  runs: "Past and running runs",
  setup: "Setup and tools",
}

/** A shell has `moot`, and a chat has `/moot`. */
const programName = ({ caller }: Context): string => (caller === "shell" ? "moot" : "/moot")

function placeholder(argument: TypedArgument): string {
  if (argument.typedAs !== "flag") return isOptional(argument) ? `[${argument.name}]` : `<${argument.name}>`
  const value = { switch: "", number: " n", commas: " a,b", text: " …", each: " …" }[argument.kind]
  return `--${argument.name}${value}`
}

function usageLine(command: Command, context: Context): string {
  const all = typedArguments(command)
  const typedAs = (kind: TypedArgument["typedAs"]): string[] =>
    all.filter((each) => each.typedAs === kind).map(placeholder)
  const flags = typedAs("flag").map((each) => `[${each}]`)
  return [programName(context), command.verb, ...typedAs("word"), ...flags, ...typedAs("text")].join(" ")
}

function describeArgument({ help, schema }: TypedArgument): string {
  const fallback = "default" in schema ? schema.default : undefined
  return typeof fallback === "number" || (typeof fallback === "string" && fallback)
    ? `${help}. Default: ${fallback}`
    : help
}

async function choiceBlocks(argument: TypedArgument, context: Context): Promise<Block[]> {
  const choices = await listChoices(argument, context)
  const title = `Choices for ${argument.typedAs === "flag" ? "--" : ""}${argument.name}`
  const rows = choices.map(([value, meaning]) => [`\`${value}\``, meaning])
  if (choices.some(([, meaning]) => meaning)) return section(title, table(["Name", "Meaning"], rows))
  return choices.length ? [line(`${title}: ${rows.map(([value]) => value).join(", ")}.`)] : []
}

/** What follows an error about a missing argument. */
export function shortUsage(command: Command, context: Context): string {
  const verb = `${programName(context)} ${command.verb}`
  const example = command.example ? `For example: \`${verb} ${command.example}\`\n` : ""
  return `${example}\`${verb} --help\` explains each flag.`
}

export async function verbHelp(command: Command, context: Context): Promise<string> {
  const all = typedArguments(command)
  const choices = await Promise.all(all.map((argument) => choiceBlocks(argument, context)))
  const rows = all.map((argument) => [`\`${placeholder(argument)}\``, describeArgument(argument)])
  return toChat([
    line(`${command.summary}.`),
    line(`Usage: \`${usageLine(command, context)}\``),
    ...section("Arguments", table(["Argument", "Meaning"], rows)),
    ...choices.flat(),
    ...section("Example", code("sh", [programName(context), command.verb, command.example].filter(Boolean).join(" "))),
  ])
}

function verbTable(commands: readonly Command[], context: Context): Block {
  const rows = commands.map((command) => {
    const typed = typedArguments(command).filter(({ typedAs }) => typedAs !== "flag")
    return [`\`${[programName(context), command.verb, ...typed.map(placeholder)].join(" ")}\``, command.summary]
  })
  return table(["Command", "What it does"], rows)
}

const listDailyCommands = ({ registry }: Context): Command[] => DAILY_VERBS.map((verb) => registry.verb(verb))

function overview(context: Context): string {
  const program = programName(context)
  return toChat([
    line("Get a second opinion from several models on a decision, a plan or a change."),
    verbTable(listDailyCommands(context), context),
    line(
      "Each of these starts a run, which is saved. Each model in a run holds a seat. One more, the judge, weighs what the seats say and has no vote.",
    ),
    line(`\`${program} <verb> --help\` explains a verb's flags. \`${program} help all\` lists every verb.`),
  ])
}

function everyVerb(context: Context): string {
  const daily = listDailyCommands(context)
  const others = [...context.registry.verbs.values()].filter((command) => !daily.includes(command))
  return toChat([
    ...section("Every day", verbTable(daily, context)),
    ...Object.entries(GROUPS).flatMap(([key, title]) => {
      const own = others.filter(({ group, callsModels }) => key === (group ?? (callsModels ? "ask" : "runs")))
      return section(title, verbTable(own, context))
    }),
    line(
      `\`${programName(context)} <verb> --help\` explains a verb's flags, and gives an example. A run is named by its id, a unique prefix of it, or \`last\`, which is the default.`,
    ),
  ])
}

/** `topic` is the word after `help`: a verb, "all", or none. */
export async function helpOn(topic: string | undefined, context: Context): Promise<string> {
  if (!topic) return overview(context)
  return topic === "all" ? everyVerb(context) : verbHelp(context.registry.verb(topic), context)
}
