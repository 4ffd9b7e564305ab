import * as v from "valibot"
import { shortName, slug } from "../../base/names.ts"
import { tokensOf } from "../../base/tokens.ts"
import type { ExpectedTurns, PayloadsOf, Protocol, Run } from "../../engine/index.ts"
import { askJudge, evidenceOf, historyBudget, quorumOf, request, tagged, withinBudget } from "../../engine/index.ts"
import type { Ending } from "../../log/events.ts"
import { type RunState, textOf } from "../../log/fold.ts"
import { type CommonInput, inputFields } from "../../log/input.ts"
import type { Log } from "../../log/log.ts"
import { line, prose, section } from "../../render/blocks.ts"
import { withoutVote } from "../../render/lead.ts"
import { describeSeatModels } from "../../render/totals.ts"
import type { Annotation } from "../../render/view.ts"
import { followupHint } from "./hint.ts"

const Recalled = v.object({ tag: v.string(), text: v.string(), attributes: v.record(v.string(), v.string()) })
/** A follow-up `follows` one run. `earlier` is what the runs before it asked, argued and concluded, oldest first. */
const FollowupInput = v.object({ ...inputFields, follows: v.string(), earlier: v.array(Recalled) })
export type FollowupInput = v.InferOutput<typeof FollowupInput>

const FOLLOWUP = { name: "followup", input: FollowupInput, reading: v.never(), decision: v.never() }
type Followup = PayloadsOf<typeof FOLLOWUP>

const SEAT_TASK =
  "The topic is a further question on the work above. Answer it with your own view, whatever side you argued. Say " +
  "whether it changes the verdict, and repeat nothing."
const JUDGE_TASK =
  "The topic is a further question on the work above. Open with the answer to it. Say whether it changes the " +
  "earlier verdict, and represent any dissent fairly."

/** Models defer to peers that they know by name, so a seat that is named after its model goes by a number. */
export function labelSeat({ seats }: CommonInput, name: string): string {
  const index = seats.findIndex((seat) => seat.name === name)
  const isModelsName = seats[index]?.models.some(({ id }) => name.startsWith(slug(shortName(id))))
  return isModelsName ? `Expert ${index + 1}` : name
}

async function followUp(run: Run<Followup>, input: FollowupInput): Promise<Ending> {
  const { seats, judge } = input
  const earlier = input.earlier.map(({ tag, text, attributes }) => tagged(tag, text, attributes))
  const budget = Math.min(...[...seats, judge].map((seat) => historyBudget(input, seat)))
  const recalled = await withinBudget(run, input, earlier, { batch: "earlier", round: 0, budget })
  const requests = seats.map((seat) => {
    const prompt = [...recalled, `You are ${labelSeat(input, seat.name)}. ${seat.brief}\n`, SEAT_TASK]
    return request(input, seat, { phase: "followup", round: 1, access: "opening", prompt })
  })
  const results = await run.turns("followup", requests, { need: Math.min(seats.length, quorumOf(seats.length)) })

  const answers = results.flatMap((result) =>
    result.ok ? [tagged("answer", result.text, { by: labelSeat(input, result.seat.name) })] : [],
  )
  const task = [...evidenceOf(results), JUDGE_TASK]
  const { key } = await askJudge(run, input, { phase: "answer", history: [recalled, ...answers], task })
  return { outcome: "answered", stop: "answered", result: key }
}

function annotate({ id, input }: RunState, log?: Log): Annotation {
  const follows = "follows" in input ? input.follows : null
  const followedBy = log?.startedWith("follows", id).reverse()
  const lines = [
    follows && `It follows up run ${follows}.`,
    followedBy?.length && `Followed up by: ${followedBy.join(", ")}`,
  ]
  return {
    lines: lines.filter((text) => typeof text === "string"),
    json: { follows, followed_by: followedBy },
    suffix: follows ? ` of ${follows}` : "",
  }
}

export const followupProtocol: Protocol<Followup> = {
  ...FOLLOWUP,
  flow: 1,
  run: followUp,
  annotate,
  recap: ({ input }) => input.earlier,
  forecast({ seats, judge, earlier, budget }) {
    const text = earlier.map((each) => each.text).join("\n\n")
    const tokens = Math.min(budget, tokensOf(text))
    const round = seats.map((seat): ExpectedTurns => ({ seat, turns: [1, 1], tokens, isOpening: true }))
    return {
      turns: [...round, { seat: judge, turns: [1, 1], tokens, replies: seats.length }],
      sends: [["The earlier arguments and verdict", text]],
    }
  },
  kind: () => "follow-up",
  saw: ({ follows }) => [`the arguments and the verdict of run ${follows}`],
  lead: (state) => ({
    title: "Answer",
    conclusion: textOf(state, state.ending?.result),
    next: [followupHint(state)],
    firmness: [state.input.seats.length ? withoutVote(state, "followup") : "It is one model's view."],
  }),
  blocks(state, brief) {
    // Whoever started the run has just read these.
    const verdicts = brief ? [] : state.input.earlier.filter(({ tag }) => tag === "earlier-verdict")
    const views = state.input.seats.flatMap(({ name }) => {
      const text = textOf(state, `followup/${name}`)
      return text ? [line(`${labelSeat(state.input, name)} (${describeSeatModels(state, name)}):`), prose(text)] : []
    })
    return [
      ...section("What it follows", ...verdicts.map(({ text }) => prose(text))),
      ...section("The seats", ...views),
    ]
  },
}
