import { oneLine } from "../../base/text.ts"
import type { Context, Reply } from "../../commands/command.ts"
import { completionScript, valuesOf } from "../../commands/completion.ts"
import type { CompletionCall } from "./index.ts"

const MEANING_CHARS = 70

export async function completion({ shell, values }: CompletionCall, context: Context): Promise<Reply> {
  if (values === undefined) return { text: completionScript(shell, context.registry), isVerbatim: true }
  const lines = (await valuesOf(values, context)).map(([value, meaning]) => {
    const [name, about] = [oneLine(value), oneLine(meaning, MEANING_CHARS)]
    if (shell === "zsh") return `${name.replace(/[:\\]/g, "\\$&")}${about && `:${about}`}\n`
    return shell === "fish" ? `${name}\t${about}\n` : `${name}\n`
  })
  return { text: lines.join(""), isVerbatim: true }
}
