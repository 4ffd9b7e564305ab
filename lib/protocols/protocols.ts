import type { Ending } from "../log/events.ts"
import type { Input } from "../log/inputs.ts"
import type { Run } from "../run/run.ts"
import { advise } from "./advise.ts"
import { discuss } from "./discuss/discuss.ts"
import { panel } from "./panel/panel.ts"
import { refine } from "./refine/refine.ts"
import type { ReviewedText } from "./review/issues.ts"
import { review } from "./review/review.ts"

/** Raise a protocol's flow when its turn keys change meaning. */
export const FLOWS: Record<Input["protocol"], number> = { discuss: 1, refine: 1, advise: 1, panel: 1, review: 1 }

export function runProtocol(run: Run, input: Input, textOf: ReviewedText): Promise<Ending> {
  switch (input.protocol) {
    case "discuss":
      return discuss(run, input)
    case "refine":
      return refine(run, input)
    case "advise":
      return advise(run, input)
    case "panel":
      return panel(run, input)
    case "review":
      return review(run, input, textOf)
  }
}
