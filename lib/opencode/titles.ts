import { oneLine } from "../views/text.ts"

/* A chat that begins with a command is named after it, since no model is called to name it. */

export function isUntitled(title: string | undefined): boolean {
  return !title || /^New session - \d{4}-/.test(title)
}

export function titleFor(typed: string): string {
  return oneLine(typed, 80)
}
