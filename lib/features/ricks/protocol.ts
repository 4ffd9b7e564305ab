import type { ExpectedTurns, ForkRequest, Protocol } from "../../engine/index.ts"
import { ricks } from "./ricks.ts"
import { RICKS, type Ricks, type RicksInput } from "./schema.ts"
import { RICKS_SETTINGS } from "./settings.ts"
import { ricksView } from "./view.ts"

function withRounds(input: RicksInput, { rounds, note }: ForkRequest, kept: number): RicksInput {
  const reopened = [...input.reopened.filter((round) => round <= kept + 1), ...(note ? [kept + 1] : [])]
  const limit = rounds ?? Math.max(input.rounds, note ? kept + 1 : 0)
  return { ...input, rounds: limit, reopened: reopened.filter((round) => round <= limit) }
}

export const ricksProtocol: Protocol<Ricks> = {
  ...RICKS,
  ...ricksView,
  flow: 1,
  settings: "ricks",
  run: ricks,
  overrides: (settings) => ({ turnTimeoutMs: RICKS_SETTINGS.read(settings).ricks.timeout_ms }),
  withRounds,
  forecast: ({ seats, judge, rounds }) => ({
    turns: [
      { seat: judge, turns: [1, 1], isOpening: true },
      ...seats.map((seat): ExpectedTurns => ({ seat, turns: [1, 1], replies: 1, isOpening: true })),
      ...[...seats, judge].map((seat): ExpectedTurns => ({ seat, turns: [0, rounds - 1], replies: 2 })),
    ],
  }),
}
