import { createTwoFilesPatch, OMIT_HEADERS } from "diff"
import { decisionsOf, type RunState, textOf } from "../log/fold.ts"
import { type Block, code, heading, line, section } from "./blocks.ts"
import { approvalOf, planTurns } from "./refinement.ts"

/** Past this many changed lines a diff is slow to find and useless to read. */
const MAX_EDITS = 2000

/** Each version of a ricks plan, as a diff against the text that its author was shown. */
export function revisionBlocks(state: RunState): Block[] {
  const { input } = state
  if (input.protocol !== "refine") return []
  const [draft, ...later] = planTurns(state)
  const passes = decisionsOf(state, "pass")
  const blocks = later.flatMap((turn, index) => {
    const roundStart = passes.find(({ round }) => round + 1 === turn.round)?.plan ?? draft?.key
    const previous = later[index - 1]
    const base = input.order === "sequential" && previous?.round === turn.round ? previous.key : roundStart
    const [before, after] = [base, turn.key].map((key) => `${textOf(state, key)}\n`)
    const patch = createTwoFilesPatch("", "", before ?? "", after ?? "", "", "", {
      maxEditLength: MAX_EDITS,
      headerOptions: OMIT_HEADERS,
    })
    const reason = approvalOf(turn)?.reason
    return [
      heading(3, `Round ${turn.round}: ${turn.seat}`),
      ...(reason ? [line(reason)] : []),
      patch === undefined ? line("Rewritten almost whole. The timeline has the text.") : code("diff", patch),
    ]
  })
  return section("Revisions", ...blocks)
}
