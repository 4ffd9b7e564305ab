import type * as v from "valibot"
import { Refusal } from "../base/refusal.ts"
import { check, fields } from "../base/schema.ts"
import type { Argument, Arguments, Choice, Command, Context, Offers, Reply } from "./command.ts"

/* One definition gives a command its flags, help, tool and slash command. */

type Extras = Pick<Argument, "flag" | "commas" | "repeatsFor" | "tool" | "isUsersOnly" | "choices" | "suggestions">

function createArgumentBuilder(typedAs: Argument["typedAs"]) {
  return <Schema extends v.GenericSchema>(schema: Schema, help: string, extras: Extras = {}): Argument<Schema> => ({
    schema,
    typedAs,
    help,
    ...extras,
  })
}

export const flag = createArgumentBuilder("flag")
export const restOfLine = createArgumentBuilder("text")
export const oneWord = createArgumentBuilder("word")

export function toolOnly<Schema extends v.GenericSchema>(schema: Schema, tool: true | string = true): Argument<Schema> {
  return { schema, typedAs: null, help: "", tool }
}

/** What a handler is called with. */
export type CallOf<Args extends Arguments> = v.InferOutput<
  v.ObjectSchema<{ [Name in keyof Args]: Args[Name]["schema"] }, undefined>
>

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
      const [reserved] =
        Object.entries(definition.args).find(([name, { isUsersOnly }]) => isUsersOnly && call[name]) ?? []
      if (reserved && (context.isModelsShell || context.caller === "tool"))
        throw new Refusal(`Only the user can give --${reserved}, in a command that they type themselves.`)
      return (await load())(call, context)
    },
  }
}

export function isOptional({ schema }: Argument): boolean {
  return schema.type === "optional"
}

/** The schema inside `v.optional`. */
export function unwrapSchema({ schema }: Argument): v.GenericSchema {
  return "wrapped" in schema ? (schema.wrapped as v.GenericSchema) : schema
}

export async function listChoices(argument: Argument, context: Context): Promise<Choice[]> {
  if (argument.choices) return argument.choices(context)
  const schema = unwrapSchema(argument)
  return "options" in schema && schema.type === "picklist" && Array.isArray(schema.options)
    ? schema.options.map((option) => [String(option), ""])
    : []
}
