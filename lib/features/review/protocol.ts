import { jsonText, plural } from "../../base/text.ts"
import { tokensOf } from "../../base/tokens.ts"
import { EXIT } from "../../commands/command.ts"
import type { ExpectedTurns, Protocol } from "../../engine/index.ts"
import { writeRunFolder } from "../../render/run-folder.ts"
import { reserveFolder } from "../../workspace/artifacts.ts"
import { labFolder } from "../lab/settings.ts"
import { applyFinding } from "./apply.ts"
import { groupForRecheck } from "./findings/checks.ts"
import { isIncomplete } from "./findings/result.ts"
import { reviewFiles } from "./output/files.ts"
import { toAnnotations } from "./output/github.ts"
import { toSarif } from "./output/sarif.ts"
import { reviewStats } from "./output/stats.ts"
import { reviewView } from "./output/view.ts"
import { diffToRead, seatsToAsk } from "./reading.ts"
import { review } from "./review.ts"
import { REVIEW, type Review } from "./schema.ts"

export const reviewProtocol: Protocol<Review> = {
  ...REVIEW,
  ...reviewView,
  flow: 1,
  settings: "review",
  isQuiet: ({ isAuto }) => isAuto,
  run: review,
  patchFiles: applyFinding,
  prepare: (input, root, settings) => ({
    ...input,
    folder: input.writesFolder ? reserveFolder(root, labFolder(settings), "code-review") : "",
  }),
  forecast(input) {
    const { judge, rules } = input
    const changes = diffToRead(input)
    const seats = seatsToAsk(input)
    const rechecks = input.later?.carried.flatMap(groupForRecheck).length ?? 0
    const diff = changes.map(({ patch }) => patch).join("")
    const tokens = tokensOf(diff)
    const reviews = seats.map((seat): ExpectedTurns => ({ seat, turns: [1, 1], tokens, isOpening: true }))
    const mostChecks = rechecks + (seats.length ? 4 : 0)
    return {
      turns: [...reviews, { seat: judge, turns: [rechecks, mostChecks], tokens: 3000, isOpening: true }],
      sends: [
        [`The change, ${plural(changes.length, "file")}`, diff],
        ["The house rules", rules],
      ],
    }
  },
  recap: ({ input }) => input.changes.map(({ patch }) => ({ tag: "diff", text: patch, attributes: {} })),
  writeFiles: (state, { root }) => (state.input.folder ? writeRunFolder(root, state, reviewFiles(state)) : []),
  exports: { github: { render: toAnnotations }, sarif: { render: (state) => jsonText(toSarif(state)) } },
  exitCode(state) {
    if (state.ending?.outcome === "request_changes") return EXIT.rejected
    return isIncomplete(state) ? EXIT.incomplete : EXIT.ok
  },
  stats: reviewStats,
}
