import * as v from "valibot"
import { Refusal } from "../base/refusal.ts"
import { jsonText } from "../base/text.ts"
import type { RunFlags } from "../engine/index.ts"
import type { Context, Reply } from "./command.ts"
import { isOptional } from "./define.ts"
import { parseCall } from "./grammar.ts"
import { attachShellExpandedPaths } from "./shell-expanded-paths.ts"
import { deriveSyntax } from "./syntax.ts"

/** It loads the renderer, which OpenCode's start should not wait for. */
const help = (): Promise<typeof import("./help.ts")> => import("./help.ts")

function withRunFlags(context: Context, runFlags: RunFlags): Context {
  if (!runFlags.background) return { ...context, runFlags }
  if (context.background) return { ...context, runFlags, signal: context.background.signal }
  throw new Refusal(
    "--background needs an OpenCode that stays open, and here nothing would be left to finish the run. Leave the flag out.",
  )
}

/** A command with its input, however that was given. It is plain data, so it can go to another process. */
export const Call = v.object({
  verb: v.string(),
  input: v.record(v.string(), v.unknown()),
  /** The reply's text is its JSON. */
  asJson: v.optional(v.boolean()),
  runFlags: v.optional(v.record(v.picklist(["dryRun", "background", "noChat"]), v.boolean())),
  /** Paths that a shell's glob has put among the words. */
  paths: v.optional(v.array(v.object({ path: v.string(), isGuess: v.optional(v.boolean()) }))),
})
export type Call = v.InferOutput<typeof Call>

/** Reads what follows `moot`: a line from the chat, or a shell's arguments. A line that asks for help gets its reply. */
export async function parseCommandLine(source: string | readonly string[], context: Context): Promise<Call | Reply> {
  const { registry } = context
  const name = (typeof source === "string" ? /\S+/.exec(source)?.[0] : source[0]) ?? "help"
  if (["help", "--help", "-h"].includes(name)) {
    const [, about] = typeof source === "string" ? source.trim().split(/\s+/) : source
    return { text: await (await help()).helpOn(about, context) }
  }
  if (name === "--version") return { text: `${(await import("../../package.json")).version}\n`, isVerbatim: true }
  const command = registry.verb(name)
  const syntax = deriveSyntax(command)
  const { args, inText } =
    typeof source === "string" || !command.args.files
      ? { args: typeof source === "string" ? source.trim().slice(name.length) : source.slice(1), inText: [] }
      : attachShellExpandedPaths(source.slice(1), context.project.directory)
  const parsed = parseCall(args, { ...syntax, flags: { ...syntax.flags, help: { field: "help", kind: "switch" } } })
  const { json: asJson, help: asHelp, dryRun, background, noChat, ...input } = parsed
  if (asHelp) return { text: await (await help()).verbHelp(command, context) }
  for (const [argumentName, argument] of Object.entries(command.args)) {
    if (isOptional(argument) || input[argumentName]) continue
    const usage = (await help()).shortUsage(command, context)
    throw new Refusal(`${argument.typedAs === "word" ? "Name the" : "Give a"} ${argumentName}.\n\n${usage}`)
  }

  const runFlags = { dryRun: dryRun === true, background: background === true, noChat: noChat === true }
  return { verb: name, input, asJson: asJson === true, runFlags, paths: inText }
}

export async function runCall(
  { verb, input, asJson, runFlags = {}, paths = [] }: Call,
  context: Context,
): Promise<Reply> {
  const command = context.registry.verb(verb)
  const { print, ...rest } = withRunFlags(context, runFlags)
  const attached = [...(context.attached ?? []), ...paths]
  if (attached.length && command.callsModels && !command.args.files)
    throw new Refusal(`\`${verb}\` takes no attachment.`)
  const reply = await command.run(input, { ...rest, attached, ...(print && !asJson && { print }) })
  return asJson ? { ...reply, text: jsonText(reply.json?.() ?? null), isVerbatim: true } : reply
}

export async function runLine(source: string | readonly string[], context: Context): Promise<Reply> {
  const parsed = await parseCommandLine(source, context)
  return "verb" in parsed ? runCall(parsed, context) : parsed
}
