import { oneLine } from "../../base/text.ts"
import type { Question } from "../../engine/index.ts"

/* A chat that begins with a command is named after it, since no model is called to name it. */

export function isUntitled(title: string | undefined): boolean {
  return !title || /^New session - \d{4}-/.test(title)
}

export function titleFor(typed: string): string {
  return oneLine(typed, 80)
}

/** The live transcript tells a seat's session by this title. */
export function seatTitle({ turn }: Question): string {
  return `moot ${turn.run}: ${turn.seat}, ${turn.phase}`
}
