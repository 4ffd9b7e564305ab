import { jsonText, plural } from "../../base/text.ts"
import { tokensOf } from "../../base/tokens.ts"
import { hasOwnTurn } from "../../engine/digest.ts"
import type { ExpectedTurns } from "../../engine/forecast.ts"
import type { CountRate, Protocol } from "../../engine/protocol.ts"
import { EXIT } from "../../engine/protocol.ts"
import { writeRunFolder } from "../../engine/run-folder.ts"
import type { RunState } from "../../log/fold.ts"
import { reserveFolder } from "../../workspace/artifacts.ts"
import { reviewedText } from "./change/collect.ts"
import { reviewFiles } from "./files.ts"
import { review } from "./review.ts"
import { toSarif } from "./sarif.ts"
import type { Review } from "./schema.ts"
import { REVIEW } from "./schema.ts"
import { checkedIssues, isIncomplete, reviewView } from "./view.ts"

function countUnique(state: RunState<Review>, count: CountRate): void {
  if (!hasOwnTurn(state, "check")) return
  const reviews = [...state.turns.values()].filter((turn) => turn.round === 1 && turn.outcome?.ok)
  const modelOf = (seat: string): string | undefined =>
    reviews.findLast((turn) => turn.seat === seat)?.attempts.at(-1)?.model.id
  for (const { members } of checkedIssues(state).filter((issue) => issue.state === "confirmed")) {
    const raisers = new Set(members.map(({ seat }) => modelOf(seat)))
    for (const model of raisers) count(model, "unique", raisers.size === 1)
  }
}

export const reviewProtocol: Protocol<Review> = {
  ...REVIEW,
  ...reviewView,
  flow: 1,
  settings: "lab",
  run: (run, input, { context, mask }) =>
    review(run, input, (file) => (run.isForeign ? null : reviewedText(context.project.root, mask, file))),
  prepare: (input, { context, settings }) => ({
    ...input,
    folder: reserveFolder(context.project.root, settings.lab.output_dir, "code-review"),
  }),
  forecast({ seats, judge, changes }) {
    const diff = changes.map(({ patch }) => patch).join("")
    const reviews = seats.map(
      (seat): ExpectedTurns => ({ seat, turns: [1, 1], tokens: tokensOf(diff), isOpening: true }),
    )
    return {
      turns: [...reviews, { seat: judge, turns: [0, 4], tokens: 3000, isOpening: true }],
      sends: [[`The change, ${plural(changes.length, "file")}`, diff]],
    }
  },
  recap: ({ input }) => input.changes.map(({ patch }) => ({ tag: "diff", text: patch, attributes: {} })),
  writeFiles: (state, { root }) => writeRunFolder(root, state, reviewFiles(state)),
  exports: { sarif: { render: (state) => jsonText(toSarif(state)) } },
  exitCode(state) {
    if (state.ending?.outcome === "request_changes") return EXIT.rejected
    return isIncomplete(state) ? EXIT.incomplete : EXIT.ok
  },
  stats: { rates: { unique: "Confirmed findings that no other model raised" }, count: countUnique },
}
