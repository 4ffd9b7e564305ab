import type { RefineInput } from "../log/inputs.ts"
import { Refusal } from "../rules/refusal.ts"
import { action } from "./action.ts"
import { RicksLine } from "./calls.ts"
import { launch } from "./launch.ts"
import { plainSeat } from "./roster.ts"
import { commonInput, conversationFor, openVenue } from "./venue.ts"

const RECENT_TOKENS = 8000

export const ricks = action(RicksLine, async ({ task, models, rounds, files, verbose }, context) => {
  const venue = await openVenue(context, "ricks")
  const { roster, settings } = venue
  const { order, strategy, max_rounds, hide_rounds, models: selected } = settings.ricks
  if (selected?.length === 0 && !models) throw new Refusal("No reviewer is selected. Choose some with `@ricks setup`.")
  const seats = roster
    .seats(models, selected ?? settings.models)
    .map((chain, index) => plainSeat(`reviewer-${index + 1}`, chain))
  const common = await commonInput(venue, "refine", {
    topic: task,
    files,
    seats,
    judge: plainSeat("drafter", roster.chat()),
  })
  const input: RefineInput = {
    protocol: "refine",
    ...common,
    conversation: await conversationFor(venue, common, RECENT_TOKENS),
    order,
    strategy,
    rounds: rounds ?? max_rounds,
    reopened: [],
    hideRounds: hide_rounds,
  }
  return launch(input, venue, { verbose })
})
