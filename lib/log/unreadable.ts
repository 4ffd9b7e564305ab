import { Refusal } from "../base/refusal.ts"

/** A run whose events are damaged, or are of a kind that this version does not know. Other runs are not affected. */
export class UnreadableRun extends Refusal {
  constructor(
    readonly id: string,
    readonly detail: string,
  ) {
    super(
      `Run ${id} cannot be read: ${detail}. If a newer opencode-moot wrote it, upgrade the plugin. Otherwise it is damaged, and \`moot forget ${id}\` removes it.`,
    )
  }
}
