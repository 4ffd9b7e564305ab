import { Refusal } from "../../base/refusal.ts"
import { clip } from "../../base/tokens.ts"
import { EXIT } from "../../commands/command.ts"
import type { ExpectedTurns, Protocol, Recap } from "../../engine/index.ts"
import { ownModel, type RunState } from "../../log/fold.ts"
import { toChat } from "../../render/markdown.ts"
import { applyCandidate } from "./apply.ts"
import { MOST_TURNS } from "./implement.ts"
import { canWin, findCandidate, findResult, SOLVE, type Solve } from "./schema.ts"
import { solve } from "./solve.ts"
import { solveView, tableBlocks } from "./view.ts"

const RECAP_PATCH_TOKENS = 4000

function recapSolve(state: RunState<Solve>): Recap[] {
  const result = findResult(state)
  if (!result) return []
  const patches = result.rows.map((row, index) => ({
    tag: "patch",
    text: clip(findCandidate(state, row)?.patch ?? "", RECAP_PATCH_TOKENS),
    attributes: { candidate: String(index + 1) },
  }))
  const text = `${toChat(tableBlocks(state, result))}\n${result.reason}`
  return [
    ...patches,
    { tag: "test-results", text, attributes: { note: "run by code. The project has none of these patches" } },
  ]
}

export const solveProtocol: Protocol<Solve> = {
  ...SOLVE,
  ...solveView,
  flow: 1,
  settings: "solve",
  run: solve,
  overrides: () => ({ tracksFiles: true }),
  recap: recapSolve,
  patchFiles: applyCandidate,
  hasWinningPatch: true,
  exitCode: ({ ending }) => (ending?.outcome === "solved" ? EXIT.ok : EXIT.rejected),

  forecast({ seats, judge }) {
    // A forecast counts five steps to a turn, and work takes more.
    const work = seats.map((seat): ExpectedTurns => ({ seat, turns: [1, MOST_TURNS], isOpening: true, replies: 4 }))
    return { turns: [...work, { seat: judge, turns: [0, 2], replies: seats.length }] }
  },
  checkFork({ id, foreign }) {
    if (foreign) throw new Refusal(`Run ${id} is from another machine, so its code cannot run here. Start a new solve.`)
  },

  stats: {
    rates: { solves_passed: "Solves passed", solves_won: "Solves won" },
    count(state, count) {
      const { rows = [], winner } = (state.ending && findResult(state)) || {}
      const won = rows.find(({ seat }) => seat === winner)?.survey?.sourceId
      for (const row of rows) {
        const model = ownModel(state, row.turn)
        count(model, "solves_passed", row.status === "passed")
        // Of patches with the same source one is named, and each has won.
        count(model, "solves_won", won !== undefined && canWin(row) && row.survey?.sourceId === won)
      }
    },
  },
}
