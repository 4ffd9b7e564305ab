import * as v from "valibot"
import { LIMITS } from "../base/limits.ts"
import { Refusal } from "../base/refusal.ts"
import { applyEdits, findStretches } from "../replies/edits.ts"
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
    const shown = mask.apply(bytes.toString())
    const edited = applyEdits(shown, [{ search, replace }])
    if (edited === null) {
      const count = findStretches(shown, search).length
      const advice = count ? "Give more of the lines around it." : "Copy whole words exactly, without line numbers."
      throw new Refusal(`Nothing was changed: that text stands in ${place} ${count} times. ${advice}`)
    }
    await workspace.write(path, restoreCredentials(bytes.toString(), edited, mask))
    return { text: `Edited ${place}.` }
  },
}
