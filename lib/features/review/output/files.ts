import type { RunState } from "../../../log/fold.ts"
import { type RunFile, type RunFolder, repliesBySeat } from "../../../render/run-folder.ts"
import { describeSeatModels } from "../../../render/totals.ts"
import type { Review } from "../schema.ts"

export function reviewFiles(state: RunState<Review>): RunFolder {
  const { folder, topic, status, changes, leftOut } = state.input
  const reviews = repliesBySeat(state, "review")
  const fileOf = (seat: string): string => `reviews/code-review-${seat}.md`
  const listed = [
    ...changes.map(({ path }) => path),
    ...leftOut.map(({ path, reason }) => `${path} (left out: ${reason})`),
  ]
  return {
    folder,
    workflow: "code_review",
    files: [
      ["context/review-request.md", topic],
      ["context/git-status.txt", status],
      ["context/diff.patch", changes.map(({ patch }) => patch).join("")],
      ["context/changed-files.txt", listed.join("\n")],
      ...reviews.map(([seat, text]): RunFile => [fileOf(seat), text]),
    ],
    models: reviews.map(([seat]) => ({ model: describeSeatModels(state, seat), file: fileOf(seat) })),
  }
}
