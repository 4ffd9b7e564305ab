import { oneLine } from "../../base/text.ts"
import type { ToolCall } from "../../log/events.ts"
import { callTool, isHostTool, type SeatTool } from "../../tools/tool.ts"
import type { Workspace } from "../../workspace/workspace.ts"
import type { Workspaces } from "../../workspace/workspaces.ts"
import type { OfferedTool } from "./host.ts"
import type { TurnRequest } from "./request.ts"

const LOGGED_INPUT_CHARS = 500

/** One attempt's use of tools: its workspace, the calls for the log, and their results for a seat that has to stop reading. */
export class ToolCalls implements AsyncDisposable {
  readonly calls: ToolCall[] = []
  readonly gathered: string[] = []
  #workspace: Promise<Workspace> | undefined

  constructor(
    private readonly workspaces: Workspaces,
    private readonly request: Pick<TurnRequest, "tree" | "work">,
    private readonly signal: AbortSignal,
  ) {}

  workspace(): Promise<Workspace> {
    this.#workspace ??= this.#open()
    return this.#workspace
  }

  async #open(): Promise<Workspace> {
    const workspace = await this.workspaces.open(this.request.tree)
    await this.request.work?.restore(workspace)
    return workspace
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await (await this.#workspace?.catch(() => undefined))?.[Symbol.asyncDispose]()
  }

  /** What its tools have changed in its workspace. */
  async patch(): Promise<string | undefined> {
    const workspace = await this.#workspace?.catch(() => undefined)
    return workspace?.files.patch(workspace.mask) || undefined
  }

  offer(tool: SeatTool): OfferedTool {
    const { name } = tool
    const { mask } = this.workspaces
    if (isHostTool(tool)) {
      const record = (input: unknown, result: string | null): string => {
        const url = result === null ? undefined : tool.findUrl(input)
        return this.#note(name, input, mask.apply(result ?? "It failed."), { url: url && mask.apply(url) })
      }
      return { name, runsIn: "host", record }
    }
    if (tool.prepare) this.workspace().then(tool.prepare, () => {})
    const call = async (input: unknown): Promise<string> => {
      const { text, ...source } = await callTool(tool, input, await this.workspace(), this.signal)
      return this.#note(name, input, text, source)
    }
    return { name, runsIn: "plugin", call }
  }

  #note(tool: string, input: unknown, result: string, source: Pick<ToolCall, "file" | "url" | "ran">): string {
    const asked = this.workspaces.mask.apply(JSON.stringify(input ?? {}))
    this.gathered.push(`${tool} ${asked}\n${result}`)
    this.calls.push({ tool, input: oneLine(asked, LOGGED_INPUT_CHARS), bytes: Buffer.byteLength(result), ...source })
    return result
  }
}
