import type { DiscussInput, Poll, RoundPoll } from "./schema.ts"
import { buildsDraft } from "./schema.ts"
import { agreedChoice, tally } from "./tally.ts"

/** On a joint draft only a yes is agreement: seats that all reject it have settled nothing. */
export function isConsensus(poll: Poll, threshold: number, onDraft: boolean): boolean {
  const agreed = agreedChoice(tally(poll), threshold)
  return agreed !== undefined && (!onDraft || agreed.text === "yes")
}

function fingerprint({ standings }: Poll): string {
  return JSON.stringify(standings.map(({ seat, votes }) => [seat, votes[0], votes.toSorted()]))
}

export function stopAfter(round: number, polls: readonly Poll[], rules: DiscussInput): RoundPoll["stop"] {
  const latest = polls.at(-1)
  if (latest && round >= rules.minRounds) {
    if (isConsensus(latest, rules.threshold, buildsDraft(rules))) return "consensus"
    const span = rules.stalemateRounds
    if (span && polls.length >= span && new Set(polls.slice(-span).map(fingerprint)).size === 1) return "stalemate"
  }
  return round >= rules.rounds ? "round_limit" : null
}
