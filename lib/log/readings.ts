import * as v from "valibot"
import { Count } from "./inputs.ts"

/* What code made of replies. It is stored, so that a later reader or rule cannot change an old run. */

const Letters = v.array(v.string())

export const Reading = v.variant("kind", [
  v.object({ kind: v.literal("ballot"), votes: Letters, position: v.nullable(v.string()) }),
  v.object({ kind: v.literal("approval"), approved: v.boolean(), reason: v.string(), plan: v.nullable(v.string()) }),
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
])
export type Decision = v.InferOutput<typeof Decision>

export type OfKind<Union extends { kind: string }, Kind extends Union["kind"]> = Extract<Union, { kind: Kind }>

export function isKind<Union extends { kind: string }, Kind extends Union["kind"]>(
  value: Union | null | undefined,
  kind: Kind,
): value is OfKind<Union, Kind> {
  return value?.kind === kind
}
