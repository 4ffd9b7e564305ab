import type * as v from "valibot"
import { check, fields } from "../base/schema.ts"
import type { Context, Reply } from "./context.ts"

/* One definition gives a command its flags, help, tool and slash command. */

export interface Argument<Schema extends v.GenericSchema = v.GenericSchema> {
  schema: Schema
  /** How a user gives it: after a flag, as the rest of the line, or as one word. Null is for tools alone. */
  typedAs: "flag" | "text" | "word" | null
  help: string
  /** The flag's name, where it is not the argument's. */
  flag?: string
  /** A list that is typed with commas. Any other list repeats its flag. */
  commas?: boolean
  /** For a word: it also takes the words of this form that follow it. */
  repeatsFor?: RegExp
  /** The command's tool takes it too. A text tells the model what it is. */
  tool?: boolean | string
  /** The values that help lists and a shell completes. A schema's own list of options needs none. */
  choices?(context: Context): Promise<Choice[]> | Choice[]
  /** The values that only a shell completes. */
  suggestions?(context: Context): Promise<Choice[]> | Choice[]
}

export type Choice = [value: string, meaning: string]

type Extras = Pick<Argument, "flag" | "commas" | "repeatsFor" | "tool" | "choices" | "suggestions">
export type Arguments = Record<string, Argument>

export function flag<Schema extends v.GenericSchema>(
  schema: Schema,
  help: string,
  extras: Extras = {},
): Argument<Schema> {
  return { schema, typedAs: "flag", help, ...extras }
}

export function restOfLine<Schema extends v.GenericSchema>(
  schema: Schema,
  help: string,
  extras: Extras = {},
): Argument<Schema> {
  return { schema, typedAs: "text", help, ...extras }
}

export function oneWord<Schema extends v.GenericSchema>(
  schema: Schema,
  help: string,
  extras: Extras = {},
): Argument<Schema> {
  return { schema, typedAs: "word", help, ...extras }
}

export function toolOnly<Schema extends v.GenericSchema>(schema: Schema, tool: true | string = true): Argument<Schema> {
  return { schema, typedAs: null, help: "", tool }
}

/** What a handler is called with. */
export type CallOf<Args extends Arguments> = v.InferOutput<
  v.ObjectSchema<{ [Name in keyof Args]: Args[Name]["schema"] }, undefined>
>

interface Offers {
  /** What follows `moot`. Without one, only models call it. */
  verb?: string
  summary: string
  /** Its place in the help. By default it is among the other ways to ask, or among the verbs for past runs. */
  group?: "daily" | "ask" | "runs" | "setup"
  /** What follows the verb in the help's example. */
  example?: string
  /** False where it prints nothing for `--json`. */
  json?: boolean
  /** It takes `--dry-run`, `--background` and `--no-chat`. */
  callsModels?: boolean
  /** Whether it waits for standard input, when it is called with these words. It gets that as an attachment. */
  readsInput?(words: readonly string[]): boolean
  /** Its own slash command in OpenCode, besides `/moot <verb>`. */
  slash?: string
  /** A tool of its own. Every word of it goes into each request of the chat's model, and `hint` into its system prompt. */
  tool?: { name: string; description: string; hint?: string }
  /** Its name among the actions of the `moot` tool. */
  action?: string
  /** Its tool on the MCP server. */
  mcp?: { name: string; description: string }
}

export interface Command extends Offers {
  args: Arguments
  schema: v.GenericSchema
  /** Hosts validate no arguments, so this parses its input first. */
  run(input: unknown, context: Context): Promise<Reply>
}

interface Definition<Args extends Arguments> extends Offers {
  args: Args
  /** Handlers load on first use, which keeps both OpenCode's start and the shell's quick. */
  load(): Promise<(call: CallOf<Args>, context: Context) => Reply | Promise<Reply>>
}

export function defineCommand<const Args extends Arguments>({ load, ...definition }: Definition<Args>): Command {
  const schema = fields(Object.fromEntries(Object.entries(definition.args).map(([name, arg]) => [name, arg.schema])))
  return {
    ...definition,
    schema,
    async run(input, context) {
      // The schema is made of the very entries that the type is inferred from.
      const call = check(schema, input, "Bad argument") as CallOf<Args>
      return (await load())(call, context)
    },
  }
}

export function isOptional({ schema }: Argument): boolean {
  return schema.type === "optional"
}

/** The schema inside `v.optional`. */
export function valueSchemaOf({ schema }: Argument): v.GenericSchema {
  return "wrapped" in schema ? (schema.wrapped as v.GenericSchema) : schema
}

export async function choicesOf(argument: Argument, context: Context): Promise<Choice[]> {
  if (argument.choices) return argument.choices(context)
  const schema = valueSchemaOf(argument)
  return "options" in schema && schema.type === "picklist" && Array.isArray(schema.options)
    ? schema.options.map((option) => [String(option), ""])
    : []
}
