import { tokensOf } from "../../base/tokens.ts"
import type { Passage, Run, TurnResult } from "../../engine/index.ts"
import {
  evidenceOf,
  historyBudget,
  quorumOf,
  request,
  tagged,
  turnsWithRepairs,
  withinBudget,
} from "../../engine/index.ts"
import { ballotPaper } from "./ballot-paper.ts"
import * as prompts from "./prompts.ts"
import { getBallot, lettered, YES, YES_OR_NO } from "./read.ts"
import { buildsDraft, type Choice, type DiscussInput, type Discussion, type Poll, type RoundPoll } from "./schema.ts"
import { assignSide } from "./sides.ts"
import { nextPoll, type SeatBallot, stopAfter } from "./tally.ts"

export interface Round {
  number: number
  /** The joint plan that the round voted on. */
  draft: string | null
  results: TurnResult<Discussion>[]
  poll: RoundPoll
}

export function tagArguments({ number, results }: Round): Passage[] {
  return results.flatMap((result) =>
    result.ok ? [tagged("argument", result.text, { by: result.seat.name, round: number })] : [],
  )
}

export function tagDraft({ number, draft }: Pick<Round, "number" | "draft">): Passage[] {
  return draft === null ? [] : [tagged("draft", draft, { round: number })]
}

/** Where each seat stood in the given rounds. Positions that the prompt lists anyway are given by their letter. */
function listEarlierVotes(rounds: readonly Round[], choices: readonly Choice[], listed: boolean): string[] {
  const named = ({ letter, text }: Choice): string => (listed && text.length > 20 ? letter : text)
  const lines = rounds.map(({ number, results }) => {
    const stands = results.flatMap((result) => {
      const ballot = getBallot(result)
      if (!ballot) return []
      const { votes, position } = ballot
      const chosen = choices.filter(({ letter, text }) => (votes.length ? votes.includes(letter) : text === position))
      return [`${result.seat.name}: ${chosen.map(named).join(" = ") || position}`]
    })
    return `Round ${number}. ${stands.join("; ")}`
  })
  return lines.length ? tagged("earlier-rounds", lines.join("\n")) : []
}

/** A seat that fails keeps its no to a draft, but not its yes, which was given to another text. */
function dropYesVotes({ choices, standings }: Poll): Poll {
  return {
    choices,
    standings: standings.map((each) => ({ ...each, votes: each.votes.filter((vote) => vote !== YES) })),
  }
}

/** Asks every seat, and counts the ballots. `named` are the options, or the alternatives that the topic names. */
export async function holdRound(
  run: Run<Discussion>,
  input: DiscussInput,
  named: readonly string[],
  past: readonly Round[],
  draft: string | null,
): Promise<Round> {
  const onDraft = buildsDraft(input)
  const before = past.at(-1)?.poll ?? { choices: onDraft ? YES_OR_NO : lettered(named), standings: [] }
  const number = past.length + 1
  const batch = `round/${number}`
  const paper = ballotPaper(input, number, before.choices, named.length)
  const earlier = listEarlierVotes(past.slice(0, -1), before.choices, paper.listing.length > 0)
  const evidence = evidenceOf(
    past.at(-1)?.results ?? [],
    past.flatMap(({ results }) => results),
  )
  const after = [...evidence, ...tagDraft({ number, draft }).flat(), ...paper.listing]
  const latest = past.slice(-1).flatMap(tagArguments)

  // Only the seats that cannot hold the last round get it compressed.
  const budgets = new Map(input.seats.map((seat) => [seat, historyBudget(input, seat, [...earlier, ...after])]))
  const least = Math.min(...budgets.values())
  const compressed = await withinBudget(run, input, latest, { batch, round: number, budget: least })

  const task = number === 1 ? prompts.OPENING : draft === null ? prompts.laterRound(input) : prompts.ON_DRAFT
  const phase = number === 1 ? "opening" : input.mode === "debate" ? "rebuttal" : "response"
  const access = number === 1 ? "opening" : "later"
  const requests = [...budgets].map(([seat, budget]) => {
    const seen = tokensOf(latest.flat()) <= budget ? latest.flat() : compressed
    const side = assignSide(input, named, seat, past[0]?.poll)
    // Without named sides an opening's position is the side that was argued, so that both are on the ballot.
    const ownView = side && before.choices.length ? prompts.OWN_VIEW : ""
    // The arguments go first, as in the prompts of the drafter and the judge, so that a cache can serve them.
    const prompt = [...seen, ...earlier, ...after, prompts.persona(seat, side), task + ownView + paper.ask]
    return request(input, seat, { phase, round: number, access, prompt, read: paper.read })
  })
  const need = quorumOf(input.seats.length)
  // The opening of a joint plan is not counted, so a missing position line is not worth a turn.
  const isCounted = !onDraft || number > 1
  const ask = [...paper.listing, prompts.REPAIR + paper.ask]
  const answers = await turnsWithRepairs(run, input, batch, requests, {
    need,
    mustRead: false,
    repairOf: ({ reading }) => (isCounted && !reading ? { ask, withPrompt: false } : null),
  })
  // The first reply stays the argument, and a seat that still gives no ballot abstains.
  const results = answers.map(({ first, repair }) =>
    first.ok && repair?.ok ? { ...first, reading: repair.reading } : first,
  )

  const ballots = results.map((result): SeatBallot => {
    const ballot = !result.ok ? "failed" : isCounted ? getBallot(result) : null
    return { seat: result.seat.name, ballot }
  })
  const poll = await run.step(`poll/${number}`, () => {
    const next = nextPoll(onDraft ? dropYesVotes(before) : before, ballots)
    const counted = [...past.map((round) => round.poll), next].slice(onDraft ? 1 : 0)
    return { kind: "poll", round: number, ...next, stop: stopAfter(number, counted, input) }
  })
  return { number, draft, results, poll }
}
