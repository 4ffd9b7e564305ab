import * as v from "valibot"
import { Count } from "../../../log/input.ts"
import { Anchor } from "../findings/schema.ts"

/** One claim that a user has set aside. */
export const Dismissal = v.object({
  /** The id of its finding, which all of that finding's claims share. */
  id: v.string(),
  file: v.string(),
  line: v.nullable(Count),
  title: v.string(),
  reason: v.string(),
  /** The claim's title and explanation. Entries of the first format go on with wordings that the user was not shown. */
  wordings: v.array(v.string()),
  anchor: v.optional(Anchor),
})
export type Dismissal = v.InferOutput<typeof Dismissal>
