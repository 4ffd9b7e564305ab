import * as v from "valibot"
import { type RunState, textOf } from "../../../log/fold.ts"
import { failedTurns } from "../../../render/totals.ts"
import { ChangedFile } from "../change/schema.ts"
import { Anchor, CHECK_RESULTS, type Claim, type Issue, mapClaims, Raised, Severity, withClaims } from "./schema.ts"
import { leastGrave } from "./verdict.ts"

/* Reviews from before they were named by content, in log formats 1 and 2, as today's findings. */

const OldClaim = v.object({
  ...Raised.entries,
  verified: v.boolean(),
  code: v.optional(v.string()),
  certain: v.optional(v.boolean()),
  id: v.optional(v.string()),
  anchor: v.optional(Anchor),
  standing: v.optional(v.picklist(["confirmed", "corroborated", "unchecked", "fixed"])),
  since: v.optional(v.string()),
  checkedIn: v.optional(v.string()),
  dismissed: v.optional(v.string()),
})
type OldClaim = v.InferOutput<typeof OldClaim>
const OldIssues = v.array(v.tupleWithRest([OldClaim], OldClaim))

const Ruling = v.object({
  turn: v.string(),
  result: v.nullable(v.picklist(CHECK_RESULTS)),
  severity: v.optional(Severity),
})
type Ruling = v.InferOutput<typeof Ruling>

const Issues = v.object({ kind: v.literal("issues"), issues: OldIssues })
const Checks = v.object({
  kind: v.literal("checks"),
  /** In the order of the issues: the ruling on each one's first claim, and on its others. Without `others`, it is on all. */
  checks: v.array(v.object({ ...Ruling.entries, others: v.optional(v.array(Ruling)) })),
  /** Part of a review could not be read. */
  unread: v.optional(v.boolean()),
})
export const Format2Decision = v.variant("kind", [Issues, Checks, v.object({ kind: v.literal("carried") })])

function upcastClaim({ certain, id: _, since: __, checkedIn: ___, dismissed, standing, ...claim }: OldClaim): Claim {
  return {
    ...claim,
    standing: certain && standing !== "fixed" ? "certain" : (standing ?? "unchecked"),
    dismissal: dismissed ? { kind: "exact", id: dismissed } : { kind: "none" },
  }
}

function upcastIssue(claims: readonly Claim[], [lead]: readonly OldClaim[], index: number, run: string): Issue[] {
  return withClaims({ number: index + 1, id: lead?.id ?? `${run}-${index + 1}`, isNew: !lead?.since }, claims)
}

export const Format2Later = v.pipe(
  v.object({ after: v.string(), delta: v.array(ChangedFile), carried: OldIssues }),
  v.transform(({ after, delta, carried }) => ({
    reviews: [after],
    delta,
    editsAgain: false,
    carried: carried
      .flatMap((old, index) => upcastIssue(old.map(upcastClaim), old, index, after))
      .map((issue) =>
        mapClaims(issue, (claim) => ({
          ...claim,
          standing: claim.standing === "certain" || claim.standing === "fixed" ? "fixed" : "outdated",
        })),
      ),
  })),
)

function ruledClaim(run: RunState, old: OldClaim, ruling: Ruling | undefined): Claim {
  const claim = upcastClaim(old)
  const { turn = "", result = null, severity = claim.severity } = ruling ?? {}
  const seat = run.turns.get(turn || (old.checkedIn ?? ""))?.seat
  const evidence = textOf(run, turn || old.checkedIn)
  return {
    ...claim,
    severity: leastGrave(severity, claim.severity),
    standing: result === "confirmed" || result === "refuted" ? result : claim.standing,
    dismissal: result === "dismissed" ? { kind: "near", keys: [], answer: "same" } : claim.dismissal,
    check: seat && evidence ? { seat, evidence } : undefined,
  }
}

/** Such a review kept its findings and their rulings in two decisions. */
export function upcastFindings(run: RunState): void {
  const decisions = [...run.decisions.values()]
  if (decisions.some(({ kind }) => kind === "grouped")) return
  const { checks = [], unread = false } = decisions.find((decision) => v.is(Checks, decision)) ?? {}
  const { issues: listed = [] } = decisions.find((decision) => v.is(Issues, decision)) ?? {}
  const issues = listed.flatMap((old, index) => {
    const check = checks[index]
    const claims = old.map((claim, nth) => ruledClaim(run, claim, nth && check?.others ? check.others[nth - 1] : check))
    return upcastIssue(claims, old, index, run.id)
  })
  const isComplete = !unread && failedTurns(run).length === 0
  const readers = run.input.seats.map(({ name }) => name)
  const upcast = run.ending ? { kind: "result", issues, readers, failed: [], isComplete } : { kind: "grouped", issues }
  if (run.ending || issues.length) run.decisions.set("format-2", upcast)
}
