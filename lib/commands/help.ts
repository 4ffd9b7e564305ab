import type { Command } from "./define.ts"
import { syntaxOf } from "./grammar.ts"
import type { Registry } from "./registry.ts"

export function usageOf(command: Command): string {
  const { flags, text, word } = syntaxOf(command)
  const listed = Object.entries(flags).map(
    ([flag, { kind }]) => `[--${flag}${kind === "switch" ? "" : kind === "number" ? " n" : " …"}]`,
  )
  const usage = ["moot", command.verb, word && `<${word}>`, ...listed, text && `<${text}>`].filter(Boolean).join(" ")
  return `- \`${usage}\`\n  ${command.summary}.\n`
}

export function helpFor({ verbs }: Registry): string {
  const usages = [...verbs.values()].map(usageOf).join("")
  return `${usages}\nA run is named by its id, a unique prefix, or \`last\`, the default. In OpenCode, type \`/moot <verb>\`.\n`
}
