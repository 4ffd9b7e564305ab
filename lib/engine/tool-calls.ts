import * as v from "valibot"
import { oneLine } from "../base/text.ts"
import type { ToolCall } from "../log/events.ts"
import type { Mask } from "../workspace/mask/mask.ts"
import type { ReadToolName } from "../workspace/read-tools.ts"
import type { Reader } from "../workspace/reader.ts"
import type { Question } from "./host.ts"
import type { TurnRequest } from "./request.ts"

const LOGGED_INPUT_CHARS = 500
const Fetch = v.object({ url: v.string() })

/** One attempt's use of tools: the calls for the log, and their results for a seat that has to stop reading. */
export class ToolCalls {
  readonly calls: ToolCall[] = []
  readonly gathered: string[] = []

  constructor(
    private readonly reader: () => Promise<Reader>,
    private readonly mask: Mask,
    private readonly signal: AbortSignal,
  ) {}

  accessFor({ tools, web }: TurnRequest): Pick<Question, "reader" | "web"> {
    const call = async (tool: ReadToolName, input: unknown): Promise<string> => {
      const { text, file } = await (await this.reader()).call(tool, input, this.signal)
      return this.#note(tool, input, text, { file })
    }
    const record = (tool: string, input: unknown, result: string | null): string => {
      const url = result !== null && v.is(Fetch, input) ? this.mask.apply(input.url) : undefined
      return this.#note(tool, input, this.mask.apply(result ?? "It failed."), { url })
    }
    return { reader: tools && !web ? { call } : null, web: tools && web ? { record } : null }
  }

  #note(tool: string, input: unknown, result: string, source: Pick<ToolCall, "file" | "url">): string {
    const asked = this.mask.apply(JSON.stringify(input ?? {}))
    this.gathered.push(`${tool} ${asked}\n${result}`)
    this.calls.push({ tool, input: oneLine(asked, LOGGED_INPUT_CHARS), bytes: Buffer.byteLength(result), ...source })
    return result
  }
}
