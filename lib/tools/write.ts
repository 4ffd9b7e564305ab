import * as v from "valibot"
import { LIMITS } from "../base/limits.ts"
import { restoreCredentials } from "../workspace/mask/restore.ts"
import { PathArgument, type PluginTool } from "./tool.ts"

const BYTE_ORDER_MARK = "\uFEFF"

const schema = v.object({ path: PathArgument, content: v.pipe(v.string(), v.maxBytes(LIMITS.reviewFileBytes)) })

/** A model sees neither a byte order mark nor carriage returns, so its text is given those of the file. */
function matchForm(old: string, text: string): string {
  const mark = old.startsWith(BYTE_ORDER_MARK) && !text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : ""
  const isCrlf = old.split("\r\n").length > old.split(/(?<!\r)\n/).length
  return mark + (isCrlf ? text.replace(/\r?\n/g, "\r\n") : text)
}

export const writeTool: PluginTool<v.InferOutput<typeof schema>> = {
  name: "moot_write",
  description: "Create a file in your copy, or replace all of one.",
  schema,
  async run({ path, content }, workspace) {
    const { place } = await workspace.locateAllowed(path)
    const old = workspace.files.bytes(place)?.toString() ?? ""
    await workspace.write(path, restoreCredentials(old, matchForm(old, content), workspace.mask))
    return { text: `Wrote ${place}.` }
  },
}
