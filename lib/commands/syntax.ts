import { OnOff } from "./arguments.ts"
import type { Argument, Arguments, Command } from "./command.ts"
import { flag, unwrapSchema } from "./define.ts"
import type { Flag, Syntax } from "./grammar.ts"

/* From a command's definition to what a user types. */

function inferFlagKind(argument: Argument): Flag["kind"] {
  const { type } = unwrapSchema(argument)
  if (type === "array") return argument.commas ? "commas" : "each"
  return type === "boolean" ? "switch" : type === "number" ? "number" : "text"
}

const RUN_FLAGS: Arguments = {
  dryRun: flag(OnOff, "Show the seats, what would be sent and a price range, and call no model", { flag: "dry-run" }),
  background: flag(OnOff, "In OpenCode, return at once, and post the result when it is ready"),
  noChat: flag(OnOff, "In OpenCode, do not send the chat to the seats", { flag: "no-chat" }),
}
const JSON_FLAG: Arguments = { json: flag(OnOff, "Print the result as JSON") }

export interface TypedArgument extends Argument {
  /** Its key in the call, and the name under which it is typed. */
  field: string
  name: string
  kind: Flag["kind"]
}

/** What a user can type after a verb, the common flags included. */
export function typedArguments({ args, json = true, callsModels }: Command): TypedArgument[] {
  return Object.entries({ ...args, ...(callsModels && RUN_FLAGS), ...(json && JSON_FLAG) })
    .filter(([, { typedAs }]) => typedAs)
    .map(([field, argument]) => ({ ...argument, field, name: argument.flag ?? field, kind: inferFlagKind(argument) }))
}

/** How a command is typed. A flag's kind follows from its schema. */
export function deriveSyntax(command: Command): Syntax {
  const syntax: Syntax = { flags: {} }
  for (const { typedAs, field, name, kind, repeatsFor } of typedArguments(command)) {
    if (typedAs === "flag") syntax.flags[name] = { field, kind }
    else if (typedAs) syntax[typedAs] = field
    if (typedAs === "word") syntax.moreWords = repeatsFor
  }
  return syntax
}
