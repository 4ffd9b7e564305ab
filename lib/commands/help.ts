import { type Block, code, line, section, table } from "../render/blocks.ts"
import { toChat } from "../render/markdown.ts"
import type { Command, Context } from "./command.ts"
import { isOptional, listChoices } from "./define.ts"
import { type TypedArgument, typedArguments } from "./syntax.ts"

const GROUPS = {
  daily: "Every day",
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

export function overview(context: Context): string {
  const program = programName(context)
  const commands = [...context.registry.verbs.values()]
  const toRow = (command: Command): string[] => {
    const typed = typedArguments(command).filter(({ typedAs }) => typedAs !== "flag")
    return [`\`${[program, command.verb, ...typed.map(placeholder)].join(" ")}\``, command.summary]
  }
  return toChat([
    line("Get a second opinion from several models on a decision, a plan or a change."),
    ...Object.entries(GROUPS).flatMap(([key, title]) => {
      const own = commands.filter(({ group, callsModels }) => key === (group ?? (callsModels ? "ask" : "runs")))
      return section(title, table(["Command", "What it does"], own.map(toRow)))
    }),
    line(
      `\`${program} <verb> --help\` explains a verb's flags, and gives an example. A run is named by its id, a unique prefix of it, or \`last\`, which is the default.`,
    ),
  ])
}
