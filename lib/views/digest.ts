import * as v from "valibot"
import type { Digest } from "../log/digests.ts"
import type { RunState } from "../log/fold.ts"
import { addUsage, NO_USAGE, spentOn } from "../log/usage.ts"
import { type Poll, tally } from "../rules/tally.ts"
import { pollsOf } from "./discussion.ts"
import { checkedIssues } from "./findings.ts"
import { rankingOf } from "./panel.ts"
import { verdictOf } from "./protocols.ts"

/** How many times something happened, out of how many that it could have. */
const Rate = v.tuple([v.number(), v.number()])
export type Rate = v.InferOutput<typeof Rate>

export const RATES = ["failed", "changed", "alone", "won", "unique"] as const
type RateName = (typeof RATES)[number]

const Spent = v.object({ cost: v.number(), priced: v.boolean() })

const ModelFacts = v.object({
  model: v.string(),
  ...Spent.entries,
  ms: v.array(v.number()),
  ...v.entriesFromList(RATES, Rate),
})
export type ModelFacts = v.InferOutput<typeof ModelFacts>

/** What one run adds to `stats`. */
export const Facts = v.object({
  models: v.array(ModelFacts),
  laterRounds: v.nullable(v.object({ changed: v.boolean(), ...Spent.entries })),
})
export type Facts = v.InferOutput<typeof Facts>

export function noFacts(model: string): ModelFacts {
  return {
    model,
    cost: 0,
    priced: true,
    ms: [],
    failed: [0, 0],
    changed: [0, 0],
    alone: [0, 0],
    won: [0, 0],
    unique: [0, 0],
  }
}

type Count = (model: string | undefined, name: RateName, happened: boolean) => void

/** The model that answered a turn of this run's own. What a fork inherits was counted with its parent. */
function ownModel(state: RunState, key: string): string | undefined {
  const turn = state.turns.get(key)
  return turn?.outcome?.ok && !turn.attempts.at(-1)?.inherited ? turn.outcome.model.id : undefined
}

function countBallots(state: RunState, count: Count): void {
  const polls = pollsOf(state)
  for (const [index, { round, standings }] of polls.entries()) {
    const voters = standings.filter(({ votes }) => votes.length)
    for (const { seat, votes } of voters) {
      const model = ownModel(state, `round/${round}/${seat}`)
      const [before] = polls[index - 1]?.standings.find((earlier) => earlier.seat === seat)?.votes ?? []
      if (before) count(model, "changed", !votes.includes(before))
      // Of two seats that differ, neither stands alone against the rest.
      const isFinal = state.ending && index === polls.length - 1 && voters.length > 2
      if (isFinal)
        count(
          model,
          "alone",
          !voters.some((other) => other.seat !== seat && other.votes.some((vote) => votes.includes(vote))),
        )
    }
  }
}

function countLab(state: RunState, count: Count): void {
  const { input } = state
  const isOwn = (phase: string): boolean =>
    [...state.turns.values()].some((turn) => turn.phase === phase && ownModel(state, turn.key))
  if (input.protocol === "panel" && isOwn("scoring")) {
    for (const { model, rank, tied } of rankingOf(state, input)) count(model, "won", rank === 1 && !tied)
  }
  const modelOf = (seat: string): string | undefined =>
    [...state.turns.values()]
      .findLast((turn) => turn.seat === seat && turn.round === 1 && turn.outcome?.ok)
      ?.attempts.at(-1)?.model.id
  for (const { members } of isOwn("check") ? checkedIssues(state).filter((issue) => issue.state === "confirmed") : []) {
    const raisers = new Set(members.map(({ seat }) => modelOf(seat)))
    for (const model of raisers) count(model, "unique", raisers.size === 1)
  }
}

function laterRounds(state: RunState): Facts["laterRounds"] {
  const polls = pollsOf(state)
  const [first, last] = [polls[0], polls.at(-1)]
  if (!state.ending || state.parent || first?.round !== 1 || !last || first === last) return null
  const leaders = (poll: Poll): string =>
    tally(poll)
      .leaders.map(({ letter }) => letter)
      .join()
  const { cost, priced } = spentOn(
    [...state.turns.values()].filter(({ round }) => (round ?? 0) > 1).flatMap(({ attempts }) => attempts),
  )
  return { changed: leaders(first) !== leaders(last), cost, priced }
}

function factsOf(state: RunState): Facts {
  const models = new Map<string, ModelFacts>()
  const of = (model: string): ModelFacts => {
    const facts = models.get(model) ?? noFacts(model)
    models.set(model, facts)
    return facts
  }
  const count: Count = (model, name, happened) => {
    if (!model) return
    const rate = of(model)[name]
    rate[0] += Number(happened)
    rate[1]++
  }
  for (const attempt of [...state.turns.values()]
    .flatMap(({ attempts }) => attempts)
    .filter(({ inherited }) => !inherited)) {
    const { model, startedAt, endedAt, failure } = attempt
    const facts = of(model.id)
    const { cost, priced } = addUsage({ ...NO_USAGE, ...facts }, spentOn([attempt]))
    Object.assign(facts, { cost, priced })
    if (endedAt === undefined || failure?.kind === "cancelled") continue
    count(model.id, "failed", failure !== undefined)
    if (!failure) facts.ms.push(endedAt - startedAt)
  }
  countBallots(state, count)
  countLab(state, count)
  return { models: [...models.values()], laterRounds: laterRounds(state) }
}

export function repliesOf(state: RunState): string[] {
  return [...state.turns.values()].flatMap(({ outcome }) => (outcome?.ok ? [outcome.text] : []))
}

export function digestOf(state: RunState): Digest {
  return {
    topic: state.input.topic,
    verdict: verdictOf(state) ?? "",
    turns: repliesOf(state).join("\n"),
    facts: factsOf(state),
  }
}
