import { type Answer, askJudge, evidenceOf, type Run } from "../../engine/index.ts"
import type { Ending } from "../../log/events.ts"
import * as prompts from "./prompts.ts"
import { holdRound, type Round, tagArguments, tagDraft } from "./rounds.ts"
import { buildsDraft, type DiscussInput, type Discussion } from "./schema.ts"
import { findAlternatives } from "./sides.ts"

export async function discuss(run: Run<Discussion>, given: DiscussInput): Promise<Ending> {
  const { seats, standby = [], judge } = given
  const named = given.findsSides ? await findAlternatives(run, given) : given.options
  // Seats from the standby join until every alternative has one.
  const input = { ...given, seats: [...seats, ...standby].slice(0, Math.max(seats.length, named.length)) }
  const persona = `You are the ${judge.name}. ${judge.brief}\n`

  const writeDraft = (last: Round): Promise<Answer<Discussion>> => {
    const ask = last.draft === null ? prompts.FIRST_DRAFT : prompts.REDRAFT
    const task = [
      ...evidenceOf(
        last.results,
        rounds.flatMap(({ results }) => results),
      ),
      ...tagDraft(last).flat(),
      ask,
    ]
    return askJudge(run, input, { phase: "draft", round: last.number + 1, history: tagArguments(last), persona, task })
  }

  const rounds: Round[] = []
  for (;;) {
    const last = rounds.at(-1)
    const draft = buildsDraft(input) && last ? await writeDraft(last) : null
    const round = await holdRound(run, input, named, rounds, draft?.text ?? null)
    rounds.push(round)

    const { stop } = round.poll
    if (!stop) continue
    // A joint plan that had only its opening was never put to a vote.
    const isCounted = !buildsDraft(input) || draft !== null
    const outcome = stop === "consensus" ? "consensus" : isCounted ? "split" : "answered"
    if (draft && stop === "consensus") return { outcome, stop, result: draft.key }
    const history = rounds.flatMap((each) => [...tagDraft(each), ...tagArguments(each)])
    const evidence = evidenceOf(rounds.flatMap(({ results }) => results))
    const task = [
      ...evidence,
      ...(isCounted ? prompts.finalCount(round.poll) : []),
      prompts.assignedSides(input, named),
      prompts.verdictTask(input),
    ]
    const verdict = await askJudge(run, input, { phase: "verdict", history, persona, task })
    return { outcome, stop, result: verdict.key }
  }
}
