import { Refusal } from "../base/refusal.ts"
import { jsonText } from "../base/text.ts"
import type { Context, Reply } from "./context.ts"
import { isOptional } from "./define.ts"
import { parseCall, syntaxOf } from "./grammar.ts"
import { helpFor, usageOf } from "./help.ts"

/** Runs what follows `moot`: a line from the chat, or a shell's arguments. */
export async function runLine(source: string | readonly string[], context: Context): Promise<Reply> {
  const { registry } = context
  const name = (typeof source === "string" ? /\S+/.exec(source)?.[0] : source[0]) ?? "help"
  if (["help", "--help", "-h"].includes(name)) {
    const [, about] = typeof source === "string" ? source.trim().split(/\s+/) : source
    return { text: about ? usageOf(registry.verb(about)) : helpFor(registry) }
  }
  if (name === "--version") return { text: `${(await import("../../package.json")).version}\n` }
  const command = registry.verb(name)
  const syntax = syntaxOf(command)
  const rest = typeof source === "string" ? source.trim().slice(name.length) : source.slice(1)
  const {
    json: asJson,
    help: asHelp,
    ...input
  } = parseCall(rest, { ...syntax, flags: { ...syntax.flags, help: { kind: "switch" } } })
  if (asHelp) return { text: usageOf(command) }
  for (const [argumentName, argument] of Object.entries(command.args)) {
    if (isOptional(argument) || input[argumentName]) continue
    throw new Refusal(`${argument.typedAs === "word" ? "Name the" : "Give a"} ${argumentName}.\n\n${usageOf(command)}`)
  }

  const { print: _, ...silent } = context
  const reply = await command.run(input, asJson ? silent : context)
  return asJson ? { ...reply, text: jsonText(reply.json?.() ?? null) } : reply
}
