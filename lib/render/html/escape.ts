import { withoutControls } from "../../base/text.ts"

export const escaped = (text: string): string => Bun.escapeHTML(withoutControls(text))
