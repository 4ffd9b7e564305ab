import * as v from "valibot"
import type { PayloadsOf } from "../../engine/index.ts"
import { Count, inputFields } from "../../log/input.ts"

const DiscussInput = v.object({
  ...inputFields,
  mode: v.picklist(["debate", "collaborative"]),
  options: v.array(v.string()),
  /** A short call finds the alternatives that the topic names. */
  findsSides: v.optional(v.boolean(), false),
  /** The models of the call or the settings, of which some may get no seat. */
  chosenModels: v.optional(v.array(v.string()), []),
  rounds: Count,
  /** No early stop before this round. */
  minRounds: Count,
  threshold: v.number(),
  /** Null switches stalemate detection off. */
  stalemateRounds: v.nullable(Count),
})
export type DiscussInput = v.InferOutput<typeof DiscussInput>

/** First choice first. */
const Letters = v.array(v.string())

const Ballot = v.object({ kind: v.literal("ballot"), votes: Letters, position: v.nullable(v.string()) })
export type Ballot = v.InferOutput<typeof Ballot>

const Sides = v.object({ kind: v.literal("sides"), alternatives: v.array(v.string()) })
export type Sides = v.InferOutput<typeof Sides>

const Choice = v.object({ letter: v.string(), text: v.string() })
export type Choice = v.InferOutput<typeof Choice>

/** A seat's latest ballot. No votes is an abstention. It is `carried` if the seat failed this round, so that its earlier one stands. */
const Standing = v.object({ seat: v.string(), votes: Letters, carried: v.boolean() })
export type Standing = v.InferOutput<typeof Standing>

/** Where the group stands after a round. */
const Poll = v.object({ choices: v.array(Choice), standings: v.array(Standing) })
export type Poll = v.InferOutput<typeof Poll>

const RoundPoll = v.object({
  kind: v.literal("poll"),
  round: Count,
  ...Poll.entries,
  stop: v.nullable(v.picklist(["consensus", "stalemate", "round_limit"])),
})
export type RoundPoll = v.InferOutput<typeof RoundPoll>

export const DISCUSSION = {
  name: "discuss",
  input: DiscussInput,
  reading: v.variant("kind", [Ballot, Sides]),
  decision: RoundPoll,
}
export type Discussion = PayloadsOf<typeof DISCUSSION>

/** Collaboration without options builds one plan, where every other discussion picks among rivals. */
export function buildsDraft(input: DiscussInput): boolean {
  return input.mode === "collaborative" && input.options.length === 0
}
