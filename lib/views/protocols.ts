import { type RunState, textOf } from "../log/fold.ts"
import { type Block, prose, section } from "./blocks.ts"
import { discussionBlocks, dissentOf, pollsOf, tallyJson } from "./discussion.ts"
import { checkedIssues, findingsBlocks, isIncomplete, verdictLine } from "./findings.ts"
import { panelBlocks, rankingOf } from "./panel.ts"
import { openObjections, refinementBlocks, reviewerStats } from "./refinement.ts"
import { words } from "./text.ts"

/** What is particular to one protocol in a run's result. */
interface ProtocolView {
  /** The name that users know it by. */
  kind: string
  /** `brief` is for the chat in which the run was started. */
  blocks(brief: boolean): Block[]
  json(): object
}

export function viewOf(state: RunState): ProtocolView {
  const { input } = state
  switch (input.protocol) {
    case "discuss":
      return {
        kind: input.mode === "debate" ? "debate" : "discussion",
        blocks: () => discussionBlocks(state, input),
        json: () => ({
          tallies: pollsOf(state).map(tallyJson),
          dissent: dissentOf(state, input).map(({ seat, choice }) => ({ seat, choice })),
        }),
      }
    case "refine":
      return {
        kind: "ricks",
        blocks: (brief) => refinementBlocks(state, input, brief),
        json: () => ({ reviewers: reviewerStats(state), objections: openObjections(state) }),
      }
    case "panel":
      return {
        kind: words(input.workflow),
        blocks: () => panelBlocks(state, input),
        json: () => ({ folder: input.folder, ranking: rankingOf(state, input) }),
      }
    case "review":
      return {
        kind: "code review",
        blocks: () => findingsBlocks(state, input),
        json: () => ({
          folder: input.folder,
          complete: !isIncomplete(state, input),
          findings: checkedIssues(state),
          left_out: input.leftOut,
        }),
      }
    case "advise": {
      const advice = textOf(state, state.ending?.result)
      return { kind: "advisor", blocks: () => (advice ? section("Advice", prose(advice)) : []), json: () => ({}) }
    }
  }
}

/** A finished run's conclusion as text. A code review's is written by code, since no model gives one. */
export function verdictOf(state: RunState): string | null {
  const { input, ending } = state
  if (input.protocol !== "review" || !ending) return textOf(state, ending?.result)
  const standing = checkedIssues(state).filter((issue) => issue.state !== "refuted")
  return [
    verdictLine(state, input),
    ...standing.map(({ number, members: [{ severity, title, file }] }) => `${number}. ${severity}: ${title} (${file})`),
  ].join("\n")
}
