import * as v from "valibot"
import { Refusal } from "../base/refusal.ts"
import type { CountRate, LoadedRun, RunStore } from "../engine/index.ts"
import type { RunState } from "../log/fold.ts"
import { UnreadableRun } from "../log/fold.ts"
import { allFacts, matching, refreshFacts, refreshWords, type Words } from "../log/search-index.ts"
import { spentOn } from "../log/usage.ts"
import { titleOf } from "../render/title.ts"
import { attemptsOf } from "../render/totals.ts"
import { verdictOf } from "../render/view.ts"

/* What each run adds to the indexes behind `search` and `stats`. */

/** How many times something happened, out of how many that it could have. */
const Rate = v.tuple([v.number(), v.number()])
export type Rate = v.InferOutput<typeof Rate>

const ModelFacts = v.object({
  model: v.string(),
  cost: v.number(),
  priced: v.boolean(),
  ms: v.array(v.number()),
  rates: v.record(v.string(), Rate),
})
export type ModelFacts = v.InferOutput<typeof ModelFacts>

const Facts = v.object({ protocol: v.string(), models: v.array(ModelFacts), kept: v.optional(v.unknown()) })
type Facts = v.InferOutput<typeof Facts>

const MOST_TERMS = 32

function countFacts(state: LoadedRun): Facts {
  const models = new Map<string, ModelFacts>()
  const findOrAdd = (model: string): ModelFacts => {
    const facts = models.get(model) ?? { model, cost: 0, priced: true, ms: [], rates: {} }
    models.set(model, facts)
    return facts
  }
  const count: CountRate = (model, name, happened, isNewCase = true) => {
    if (!model) return
    const [times, total] = findOrAdd(model).rates[name] ?? [0, 0]
    findOrAdd(model).rates[name] = [times + Number(happened), total + Number(isNewCase)]
  }
  for (const attempt of attemptsOf(state).filter(({ inherited }) => !inherited)) {
    const { model, startedAt, endedAt, failure } = attempt
    const facts = findOrAdd(model.id)
    const { cost, priced } = spentOn([attempt])
    facts.cost += cost
    facts.priced &&= priced
    if (endedAt === undefined || failure?.kind === "cancelled") continue
    count(model.id, "failed", failure !== undefined)
    if (!failure) facts.ms.push(endedAt - startedAt)
  }
  const kept = state.protocol.stats?.count(state, count)
  return { protocol: state.protocol.name, models: [...models.values()], kept }
}

export function repliesOf(state: RunState): string[] {
  return [...state.turns.values()].flatMap(({ outcome }) => (outcome?.ok ? [outcome.text] : []))
}

function collectWords(state: LoadedRun): Words {
  return { topic: titleOf(state), verdict: verdictOf(state) ?? "", turns: repliesOf(state).join("\n") }
}

function ifReadable<Digest>(runs: RunStore, digest: (state: LoadedRun) => Digest): (id: string) => Digest | null {
  return (id) => {
    const run = runs.tryRead(id)
    return run instanceof UnreadableRun ? null : digest(run)
  }
}

/** Indexes a run that has just ended, which saves the next `search` or `stats` from doing it. */
export function indexRun(runs: RunStore, state: LoadedRun): void {
  const isCurrent = (): boolean => runs.log.lastSeq(state.id) === state.events.length
  try {
    runs.log.write(() => {
      refreshFacts(runs.log, () => (isCurrent() ? countFacts(state) : null), state.id)
      refreshWords(runs.log, () => (isCurrent() ? collectWords(state) : null), state.id)
    })
  } catch (error) {
    // A full disk must not keep the result from the user.
    if (!(error instanceof Refusal)) throw error
  }
}

export function factsOfAll(runs: RunStore): Facts[] {
  refreshFacts(runs.log, ifReadable(runs, countFacts))
  return v.parse(v.array(Facts), allFacts(runs.log))
}

/** A query's words, and its phrases in quotes. */
export function termsOf(query: string): string[] {
  const terms = [...query.matchAll(/"([^"]+)"|\S+/g)].map(([word, phrase]) => phrase ?? word)
  return terms.filter((term) => /[\p{L}\p{N}]/u.test(term)).slice(0, MOST_TERMS)
}

/** The runs that hold every term, or failing that, those that hold any. Null where this SQLite cannot search. */
export function searchRuns(runs: RunStore, query: string, limit: number): LoadedRun[] | null {
  const terms = termsOf(query)
  if (terms.length === 0) return []
  if (!refreshWords(runs.log, ifReadable(runs, collectWords))) return null
  const exact = matching(runs.log, terms, "AND", limit)
  return [...runs.readable(exact.length ? exact : matching(runs.log, terms, "OR", limit))]
}
