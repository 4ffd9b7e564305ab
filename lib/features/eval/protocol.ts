import { EXIT } from "../../base/exit.ts"
import { Refusal } from "../../base/refusal.ts"
import { tokensOf } from "../../base/tokens.ts"
import type { ExpectedTurns, Protocol } from "../../engine/index.ts"
import { evaluate, requestsFor } from "./evaluate.ts"
import type { Case, Eval, EvalInput, Trial } from "./schema.ts"
import { EVAL } from "./schema.ts"
import { isReliable, scoresOf } from "./scores.ts"
import { evalView } from "./view.ts"

function turnsOf({ seats, judge }: EvalInput, { review, fix }: Case, { seat: name, earlier }: Trial): ExpectedTurns[] {
  const requests = seats.filter((seat) => seat.name === name && !earlier).flatMap((seat) => requestsFor(review, seat))
  const reviews = requests.map(
    ({ seat, prompt }): ExpectedTurns => ({
      seat,
      turns: [1, 1],
      tokens: tokensOf([review.instructions, ...prompt]),
      isOpening: true,
    }),
  )
  // A review with no finding needs no ruling.
  const ruling: ExpectedTurns = { seat: judge, turns: [earlier ? 1 : 0, 1], tokens: tokensOf(fix.patch), replies: 1 }
  return earlier?.match === undefined ? [...reviews, ruling] : []
}

export const evalProtocol: Protocol<Eval> = {
  ...EVAL,
  ...evalView,
  flow: 1,
  settings: "review",
  run: evaluate,
  forecast: (input) => ({
    turns: input.cases.flatMap((bug) => bug.trials.flatMap((trial) => turnsOf(input, bug, trial))),
  }),
  checkFork() {
    throw new Refusal(
      "An eval is not forked. Run `moot eval` again with other models or cases: it pays only for what is new.",
    )
  },
  exitCode: (run) => (scoresOf(run).models.some(isReliable) ? EXIT.ok : EXIT.incomplete),
}
