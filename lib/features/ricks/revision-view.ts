import { createTwoFilesPatch, OMIT_HEADERS } from "diff"
import type { RunState } from "../../log/fold.ts"
import { decisionsOf } from "../../log/fold.ts"
import type { Block } from "../../render/blocks.ts"
import { code, heading, line, prose, section } from "../../render/blocks.ts"
import type { Ricks } from "./schema.ts"
import { approvalOf, planOf, planTurns } from "./turns.ts"

/** Past this many changed lines a diff is slow to find and useless to read. */
const MAX_EDITS = 2000

/** Each version of a ricks plan, as a diff against the text that its author was shown. */
export function revisionBlocks(state: RunState<Ricks>): Block[] {
  const { input } = state
  const [draft, ...later] = planTurns(state)
  const passes = decisionsOf(state, "pass")
  const blocks = later.flatMap((turn, index) => {
    const roundStart = passes.find(({ round }) => round + 1 === turn.round)?.plan ?? draft?.key
    const previous = later[index - 1]
    const base = input.order === "sequential" && previous?.round === turn.round ? previous.key : roundStart
    const [before, after] = [base, turn.key].map((key) => `${planOf(state, key)}\n`)
    const patch = createTwoFilesPatch("", "", before ?? "", after ?? "", "", "", {
      maxEditLength: MAX_EDITS,
      headerOptions: OMIT_HEADERS,
    })
    const reason = approvalOf(turn)?.reason
    return [
      heading(3, `Round ${turn.round}: ${turn.seat}`),
      ...(reason ? [prose(reason)] : []),
      patch === undefined ? line("Rewritten almost whole. The timeline has the text.") : code("diff", patch),
    ]
  })
  return section("Revisions", ...blocks)
}
