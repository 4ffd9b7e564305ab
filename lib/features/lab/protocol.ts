import { Refusal } from "../../base/refusal.ts"
import { plural } from "../../base/text.ts"
import { tokensOf } from "../../base/tokens.ts"
import type { ExpectedTurns, Protocol } from "../../engine/index.ts"
import { hasOwnTurn } from "../../log/fold.ts"
import { writeRunFolder } from "../../render/run-folder.ts"
import { reserveFolder } from "../../workspace/artifacts.ts"
import { labFiles } from "./files.ts"
import { lab } from "./lab.ts"
import { isSuperseded } from "./plans.ts"
import { FINAL_PLAN, LAB, type Lab, listPlans, unblindRanking } from "./schema.ts"
import { labFolder } from "./settings.ts"
import { labView } from "./view.ts"

export const labProtocol: Protocol<Lab> = {
  ...LAB,
  ...labView,
  flow: 1,
  settings: "lab",
  run: lab,

  /** A run gets a folder of its own, unless it works on plans that already have one. */
  prepare: (input, root, settings) =>
    input.plans.length ? input : { ...input, folder: reserveFolder(root, labFolder(settings), input.topic) },

  forecast({ seats, judge, plans, combines, workflow }) {
    const texts = plans.map(({ text }) => text).join("\n\n")
    const tokens = tokensOf(texts) / (workflow === "revise" ? plans.length : 1)
    const [isReview, replies] = [workflow === "blind_review", seats.length]
    const first = seats.map((seat): ExpectedTurns => ({ seat, turns: [1, 1], tokens, isOpening: !isReview }))
    const scoring = (combines ? seats : []).map((seat): ExpectedTurns => ({ seat, turns: [1, 1], replies }))
    return {
      turns: [
        ...first,
        ...scoring,
        { seat: judge, turns: [1, (combines && replies) || isReview ? 3 : 1], tokens, replies },
      ],
      sends: texts ? [[plural(plans.length, "plan"), texts]] : [],
    }
  },
  recap: (state) =>
    listPlans(state).flatMap(({ label, text }) =>
      label && !state.input.combines ? [{ tag: "plan", text, attributes: { letter: label } }] : [],
    ),
  findPlanFile: ({ input }) => (input.combines ? `${input.folder}/${FINAL_PLAN}` : undefined),
  checkFork(state, runs) {
    if (state.input.plans.length === 0 || !isSuperseded(runs, state)) return
    throw new Refusal(
      `The plans have been revised since run ${state.id}, and a fork would put the older ones back. Fork the later run instead.`,
    )
  },

  writeFiles: (state, runs) =>
    isSuperseded(runs, state)
      ? ["The plans have been revised since this run, so their files were left as they are."]
      : writeRunFolder(runs.root, state, labFiles(state)),

  stats: {
    rates: { won: "Blind reviews won" },
    count(state, count) {
      for (const { model, rank, tied } of hasOwnTurn(state, "scoring") ? unblindRanking(state) : [])
        count(model, "won", rank === 1 && !tied)
    },
  },
}
