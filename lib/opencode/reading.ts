import { statSync } from "node:fs"
import { resolve } from "node:path"
import * as v from "valibot"
import type { Question } from "../run/host.ts"
import { READ_TOOLS } from "./agents.ts"
import { targetFault, withoutHiddenFiles } from "./seat-files.ts"

const ToolPaths = v.object({ filePath: v.nullish(v.string()), path: v.nullish(v.string()) })

/** Holds a session's tool calls to reading, and to the files that its guard lets through. */
export class Reading {
  constructor(
    private readonly rules: Pick<Question, "guard" | "redact">,
    private readonly directory: string,
  ) {}

  /** Throws to refuse one tool call. The turn goes on. */
  beforeTool(tool: string, input: unknown): void {
    const { guard } = this.rules
    if (!guard || !READ_TOOLS.includes(tool)) throw new Error(`You cannot use ${tool}.`)
    const { filePath, path } = v.parse(ToolPaths, input)
    for (const target of [filePath, path]) {
      const fault = target && targetFault(target, this.directory, guard)
      if (fault) throw new Error(`Refused ${target}: ${fault}.`)
    }
  }

  /** What the model is shown of a tool's output. */
  afterTool(tool: string, input: unknown, output: string): string {
    const { guard, redact } = this.rules
    if (!guard) return ""
    const { filePath, path } = v.parse(ToolPaths, input)
    const target = resolve(this.directory, filePath ?? path ?? ".")
    const folder = statSync(target, { throwIfNoEntry: false })?.isDirectory() ? target : null
    return redact(withoutHiddenFiles({ tool, output, folder }, guard))
  }
}
