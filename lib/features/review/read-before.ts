import { Refusal } from "../../base/refusal.ts"
import { readTool } from "../../tools/read.ts"
import type { ReviewInput } from "./schema.ts"

/** A checker's tool for telling a fault that the change brings in from one that was there before. */
export function createReadBeforeTool(input?: Pick<ReviewInput, "from" | "changes">): typeof readTool {
  return {
    name: "moot_read_before",
    description: "Read a file as it was before the change.",
    schema: readTool.schema,
    async run(call, workspace, signal) {
      // A file that the change deletes may be one that should never have been committed.
      const { place, kind } = await workspace.open(call.path)
      if (!input?.from || kind !== "file") throw new Refusal(`Refused ${call.path}: it is no file of this review.`)
      const path = input.changes.find((file) => file.path === place)?.oldPath ?? place
      return readTool.run({ ...call, path }, await workspace.project.openOther(input.from), signal)
    },
  }
}
