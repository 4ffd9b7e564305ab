import * as v from "valibot"
import { applyEdits, readEdits } from "../../replies/edits.ts"
import { scanFences, unfencedLines } from "../../replies/fences.ts"
import { labelReader, wholeReply } from "../../replies/markers.ts"
import { isWholeRevision } from "./revision.ts"
import type { Approval, Strategy } from "./schema.ts"

const labelled = labelReader(["REASON", "PLAN"])

const JsonObjection = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    approve: v.literal(false),
    reason: v.pipe(v.string(), v.nonEmpty()),
    plan: v.nullish(v.string(), ""),
    edits: v.nullish(v.array(v.object({ search: v.string(), replace: v.string() }))),
  }),
)

function approves(reply: string, strategy: Strategy): boolean {
  if (strategy === "exact") return reply === "YES"
  const said = wholeReply(reply)
  return /^\{ ?"approve" ?: ?true ?\}$/.test(said) || (strategy === "normalized" && said === "yes")
}

/** "REASON: …", then perhaps "PLAN: …". Narration may stand before it, but a YES would contradict it. */
function textObjection(reply: string): { reason: string; plan: string } | null {
  const scanned = scanFences(reply)
  const isFencedWhole = scanned[0]?.role === "open" && scanned.at(-1)?.role === "close"
  const lines = (isFencedWhole ? scanned.slice(1, -1) : scanned).map(({ text }) => text)
  const reasonAt = lines.findIndex((line) => labelled(line)?.label === "REASON")
  if (reasonAt < 0 || lines.slice(0, reasonAt).some((line) => wholeReply(line) === "yes")) return null
  const planAt = lines.findIndex((line, index) => index > reasonAt && labelled(line)?.label === "PLAN")
  const field = (from: number, to?: number): string =>
    [labelled(lines[from] ?? "")?.value, ...lines.slice(from + 1, to)].join("\n")
  return planAt < 0 ? { reason: field(reasonAt), plan: "" } : { reason: field(reasonAt, planAt), plan: field(planAt) }
}

/** Reads a reviewer's reply to the plan `current`. Null means that it is in neither form, which is never a yes. */
export function readApproval(reply: string, strategy: Strategy, current: string): Approval | null {
  if (approves(reply, strategy)) return { kind: "approval", approved: true, reason: "", plan: null }
  const json = v.safeParse(JsonObjection, unfencedLines(reply).join("\n"))
  const edited = json.success ? null : readEdits(reply)
  const objection = json.success ? json.output : textObjection(edited?.before ?? reply)
  if (!objection) return null
  const edits = json.success ? json.output.edits : edited?.edits
  if (edited || edits?.length) {
    const plan = (edits && applyEdits(current, edits)?.trim()) || null
    // The drafter can still work from edits that do not fit.
    const reason = plan ? objection.reason : reply
    return { kind: "approval", approved: false, reason: reason.trim(), plan, ...(plan ? {} : { hasBadEdits: true }) }
  }
  const plan = objection.plan.trim()
  const isWhole = isWholeRevision(plan, current)
  // Part of a plan still tells the drafter what to change.
  const reason = isWhole ? objection.reason : `${objection.reason}\n${plan}`
  return { kind: "approval", approved: false, reason: reason.trim(), plan: isWhole ? plan : null }
}
