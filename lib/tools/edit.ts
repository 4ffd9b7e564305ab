import * as v from "valibot"
import { LIMITS } from "../base/limits.ts"
import { Refusal } from "../base/refusal.ts"
import { findStretches, locateEdits } from "../replies/edits.ts"
import { restoreCredentials } from "../workspace/mask/restore.ts"
import { isText } from "../workspace/sources/edited-files.ts"
import { PathArgument, type PluginTool } from "./tool.ts"

const Text = v.pipe(v.string(), v.maxBytes(LIMITS.fileBytes))
const schema = v.object({
  path: PathArgument,
  old: v.pipe(Text, v.regex(/\S/, "expected the text to replace")),
  new: Text,
})

export const editTool: PluginTool<v.InferOutput<typeof schema>> = {
  name: "moot_edit",
  description: "In a file of your copy, replace the text old, which must stand there exactly once, with new.",
  schema,
  async run({ path, old: search, new: replace }, workspace) {
    const { files, mask } = workspace
    const { place } = await workspace.open(path)
    const bytes = files.bytes(place)
    if (!bytes || !isText(bytes)) throw new Refusal(`Refused ${path}: it is not UTF-8 text. Change it with a command.`)
    // The edit is made on what the model was shown, so that no search can feel out a credential.
    const old = bytes.toString()
    const shown = mask.apply(old)
    const [splice] = locateEdits(shown, [{ search, replace }]) ?? []
    if (!splice) {
      const count = findStretches(shown, search).length
      const advice = count ? "Give more of the lines around it." : "Copy whole words exactly, without line numbers."
      throw new Refusal(`Nothing was changed: that text stands in ${place} ${count} times. ${advice}`)
    }
    const [before, after] = [shown.slice(0, splice.start).split("\n"), shown.slice(splice.end).split("\n")]
    const lines = old.split("\n")
    const [from, to] = [before.length - 1, lines.length - after.length + 1]
    const edited = restoreCredentials(old, before.at(-1) + splice.text + after[0], mask, [from, to])
    await workspace.write(path, lines.toSpliced(from, to - from, edited).join("\n"))
    return { text: `Edited ${place}.` }
  },
}
