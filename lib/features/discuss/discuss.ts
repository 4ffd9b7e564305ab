import { tokensOf } from "../../base/tokens.ts"
import type { Answer, Passage, Run, TurnResult } from "../../engine/index.ts"
import { evidenceOf, historyBudget, quorumOf, request, turnsWithRepairs, withinBudget } from "../../engine/index.ts"
import type { Ending } from "../../log/events.ts"
import { ballotPaper } from "./ballot-paper.ts"
import * as prompts from "./prompts.ts"
import { ballotIn, lettered, YES_OR_NO } from "./read.ts"
import type { Round } from "./rounds.ts"
import { argumentsOf, digest, draftOf } from "./rounds.ts"
import type { DiscussInput, Discussion, Poll } from "./schema.ts"
import { buildsDraft } from "./schema.ts"
import { alternativesOf, seatsFor, sideOf } from "./sides.ts"
import { stopAfter } from "./stop.ts"
import type { Cast } from "./tally.ts"
import { nextPoll } from "./tally.ts"

async function askJudge(
  run: Run<Discussion>,
  input: DiscussInput,
  step: { batch: string; phase: string; round: number | null },
  history: Passage[],
  task: string[],
): Promise<Answer<Discussion>> {
  const { judge } = input
  const seen = await withinBudget(run, input, history, { ...step, budget: historyBudget(input, judge, task) })
  const prompt = [...seen, `You are the ${judge.name}. ${judge.brief}\n`, ...task]
  return run.turn(
    step.batch,
    request(input, judge, { phase: step.phase, round: step.round, role: "judge", access: "later", prompt }),
  )
}

function writeDraft(run: Run<Discussion>, input: DiscussInput, last: Round): Promise<Answer<Discussion>> {
  const round = last.number + 1
  const task = [
    ...evidenceOf(last.results),
    ...draftOf(last).flat(),
    last.draft === null ? prompts.FIRST_DRAFT : prompts.REDRAFT,
  ]
  return askJudge(run, input, { batch: `draft/${round}`, phase: "draft", round }, argumentsOf(last), task)
}

interface Standpoint {
  past: Round[]
  poll: Poll
  /** The count after the opening. */
  opening: Poll | undefined
  /** The options, or the alternatives that the topic names. */
  named: readonly string[]
  draft: string | null
}

async function holdRound(
  run: Run<Discussion>,
  input: DiscussInput,
  { past, poll, opening, named, draft }: Standpoint,
): Promise<Round> {
  const number = past.length + 1
  const batch = `round/${number}`
  const paper = ballotPaper(input, number, poll.choices, named.length)
  const earlier = digest(past.slice(0, -1), poll.choices, paper.listing.length > 0)
  const after = [...evidenceOf(past.at(-1)?.results ?? []), ...draftOf({ number, draft }).flat(), ...paper.listing]
  const latest = past.slice(-1).flatMap(argumentsOf)

  // Only the seats that cannot hold the last round get it compressed.
  const budgets = new Map(input.seats.map((seat) => [seat, historyBudget(input, seat, [...earlier, ...after])]))
  const compressed = await withinBudget(run, input, latest, {
    batch,
    round: number,
    budget: Math.min(...budgets.values()),
  })

  const task = number === 1 ? prompts.OPENING : draft === null ? prompts.laterRound(input) : prompts.ON_DRAFT
  const phase = number === 1 ? "opening" : input.mode === "debate" ? "rebuttal" : "response"
  const requests = [...budgets].map(([seat, budget]) => {
    const seen = tokensOf(latest.flat()) <= budget ? latest.flat() : compressed
    // The arguments go first, as in the prompts of the drafter and the judge, so that a cache can serve them.
    const side = sideOf(input, named, seat, opening)
    // Without named sides an opening's position is the side that was argued, so that both are on the ballot.
    const ownView = side && poll.choices.length ? prompts.OWN_VIEW : ""
    const prompt = [...seen, ...earlier, ...after, prompts.persona(seat, side), task + ownView + paper.ask]
    return request(input, seat, {
      phase,
      round: number,
      access: number === 1 ? "opening" : "later",
      prompt,
      read: paper.read,
    })
  })
  const need = quorumOf(input.seats.length)
  // The opening of a joint plan is not counted, so a missing position line is not worth a turn.
  const isCounted = !buildsDraft(input) || number > 1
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
  return { number, draft, results }
}

function castOf(result: TurnResult<Discussion>): Cast {
  if (!result.ok) return { seat: result.seat.name, ballot: "failed" }
  return { seat: result.seat.name, ballot: ballotIn(result) }
}

/** A seat that fails keeps its no to the draft, but not a yes, which was given to another text. */
function pollOnDraft(before: Poll, { number, results }: Round): Poll {
  if (number > 1) {
    const standings = before.standings.map((standing) => ({
      ...standing,
      votes: standing.votes.filter((letter) => letter !== YES_OR_NO[0]?.letter),
    }))
    return nextPoll({ ...before, standings }, results.map(castOf))
  }
  return nextPoll(
    before,
    results.map(({ seat, ok }) => ({ seat: seat.name, ballot: ok ? null : "failed" })),
  )
}

export async function discuss(run: Run<Discussion>, given: DiscussInput): Promise<Ending> {
  const named = given.options.length ? given.options : await alternativesOf(run, given)
  const input = { ...given, seats: seatsFor(given, named.length) }
  const onDraft = buildsDraft(input)
  const rounds: Round[] = []
  const polls: Poll[] = []
  let poll: Poll = { choices: onDraft ? YES_OR_NO : lettered(named), standings: [] }
  for (;;) {
    const last = rounds.at(-1)
    const draft = onDraft && last ? await writeDraft(run, input, last) : null
    const round = await holdRound(run, input, {
      past: rounds,
      poll,
      opening: polls[0],
      named,
      draft: draft?.text ?? null,
    })
    rounds.push(round)

    const counted = !onDraft || draft !== null
    const decision = await run.step(`poll/${round.number}`, () => {
      const next = onDraft ? pollOnDraft(poll, round) : nextPoll(poll, round.results.map(castOf))
      return {
        kind: "poll",
        round: round.number,
        ...next,
        stop: stopAfter(round.number, counted ? [...polls, next] : [], input),
      }
    })
    poll = decision
    if (counted) polls.push(poll)

    const { stop } = decision
    if (!stop) continue
    // A joint plan that had only its opening was never put to a vote.
    const outcome = stop === "consensus" ? "consensus" : counted ? "split" : "answered"
    if (draft && stop === "consensus") return { outcome, stop, result: draft.key }
    const history = rounds.flatMap((each) => [...draftOf(each), ...argumentsOf(each)])
    const evidence = evidenceOf(rounds.flatMap(({ results }) => results))
    const task = [...evidence, ...(counted ? prompts.finalCount(poll) : []), prompts.verdictTask(input)]
    const verdict = await askJudge(run, input, { batch: "verdict", phase: "verdict", round: null }, history, task)
    return { outcome, stop, result: verdict.key }
  }
}
