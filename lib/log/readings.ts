import * as v from "valibot"
import { Count } from "./inputs.ts"

/* What code made of replies. It is stored, so that a later reader or rule cannot change an old run. */

const Letters = v.array(v.string())

const Finding = v.object({
  title: v.string(),
  severity: v.picklist(["critical", "major", "minor"]),
  file: v.string(),
  line: v.nullable(Count),
  quote: v.string(),
  why: v.string(),
  fix: v.string(),
})

const Member = v.object({
  ...Finding.entries,
  seat: v.string(),
  verified: v.boolean(),
  /** The numbered lines around it, for its check. */
  code: v.optional(v.string()),
  /** Code raised it, so it needs no check. */
  certain: v.optional(v.boolean()),
})

/** Findings that say the same thing, the gravest first. */
const Issue = v.tupleWithRest([Member], Member)
export type Issue = v.InferOutput<typeof Issue>

const CheckResult = v.picklist(["confirmed", "refuted", "unsure"])

const Ruling = v.object({ turn: v.string(), result: v.nullable(CheckResult) })
export type Ruling = v.InferOutput<typeof Ruling>

export const Reading = v.variant("kind", [
  v.object({ kind: v.literal("ballot"), votes: Letters, position: v.nullable(v.string()) }),
  v.object({ kind: v.literal("approval"), approved: v.boolean(), reason: v.string(), plan: v.nullable(v.string()) }),
  v.object({
    kind: v.literal("scores"),
    plans: v.array(v.object({ label: v.string(), marks: v.array(v.number()), comment: v.string() })),
  }),
  v.object({ kind: v.literal("findings"), findings: v.array(Finding), unread: v.optional(Count, 0) }),
  v.object({ kind: v.literal("check"), result: CheckResult }),
])
export type Reading = v.InferOutput<typeof Reading>

export const Decision = v.variant("kind", [
  v.object({
    kind: v.literal("poll"),
    round: Count,
    choices: v.array(v.object({ letter: v.string(), text: v.string() })),
    standings: v.array(v.object({ seat: v.string(), votes: Letters, carried: v.boolean() })),
    stop: v.nullable(v.picklist(["consensus", "stalemate", "round_limit"])),
  }),
  v.object({
    kind: v.literal("pass"),
    round: Count,
    /** The key of the turn that wrote the plan as it then stood. */
    plan: v.string(),
    approved: v.array(v.string()),
    dropped: v.array(v.string()),
    stop: v.nullable(v.picklist(["consensus", "cycle", "round_limit"])),
  }),
  v.object({
    kind: v.literal("ranking"),
    byJudge: v.boolean(),
    ranks: v.array(
      v.object({ plan: v.string(), rank: Count, score: v.number(), low: v.number(), high: v.number(), reviews: Count }),
    ),
  }),
  v.object({ kind: v.literal("issues"), issues: v.array(Issue) }),
  v.object({
    kind: v.literal("checks"),
    /** In the order of the issues: the ruling on each one's first claim, and on its others. Without `others`, it is on all. */
    checks: v.array(v.object({ ...Ruling.entries, others: v.optional(v.array(Ruling)) })),
    /** Part of a review could not be read, even after its repair. */
    unread: v.optional(v.boolean()),
    outcome: v.picklist(["approve", "comment", "request_changes"]),
  }),
])
export type Decision = v.InferOutput<typeof Decision>

export type OfKind<Union extends { kind: string }, Kind extends Union["kind"]> = Extract<Union, { kind: Kind }>

export function isKind<Union extends { kind: string }, Kind extends Union["kind"]>(
  value: Union | null | undefined,
  kind: Kind,
): value is OfKind<Union, Kind> {
  return value?.kind === kind
}
