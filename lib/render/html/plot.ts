import { percent } from "../../base/text.ts"
import type { PlotPoint } from "../blocks.ts"
import { escaped } from "./elements.ts"

/* Shares against dollars, as a scatter plot. Marks are placed in percent, so it reflows on a phone and its text stays legible. */

const SHARES = [0, 0.25, 0.5, 0.75, 1]
/** Labels nearer than this, as shares of the plot, would overlap. */
const NEAR = { x: 0.22, y: 0.06 }

/** A longer label would run off a phone's screen, so the marks are then numbered. */
const LABEL_CHARS = 14

/** The least round number, such as 0.02 or 0.4, that `value` fits under. */
function roundAbove(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value || 1))
  return power * ([1, 2, 4, 6, 8].find((step) => step * power > value * 1.05) ?? 12)
}

export function plotHtml(title: string, points: readonly PlotPoint[]): string {
  if (points.length === 0) return ""
  const most = roundAbove(Math.max(...points.map(({ x }) => x)))
  const at = (share: number): string => `${(100 * share).toFixed(1)}%`
  const grid = SHARES.map(
    (share) =>
      `<line x1="0" x2="100%" y1="${at(1 - share)}" y2="${at(1 - share)}"/><text x="-6" y="${at(1 - share)}" dy="4" text-anchor="end">${percent(share)}</text>` +
      `<text x="${at(share)}" y="100%" dy="18" text-anchor="middle">$${Number((share * most).toPrecision(3))}</text>`,
  )
  const names = points.flatMap(({ label, isLabelled }) => (isLabelled ? label : []))
  const isNumbered = names.some(({ length }) => length > LABEL_CHARS)
  const labelled: { x: number; y: number }[] = []
  const marks = points.map(({ x: dollars, y, range: [low, high], label, title: tip, isLabelled, isChosen }) => {
    const x = dollars / most
    const dot = `<circle cx="${at(x)}" cy="${at(1 - y)}" r="${isLabelled ? 6 : 3.5}"><title>${escaped(tip)}</title></circle>`
    if (!isLabelled) return `<g class="other">${dot}</g>`
    let labelY = y
    while (labelled.some((other) => Math.abs(other.x - x) < NEAR.x && Math.abs(other.y - labelY) < NEAR.y))
      labelY -= NEAR.y
    labelled.push({ x, y: labelY })
    const side = x > 0.6 ? 'dx="-10" text-anchor="end"' : 'dx="10"'
    const bar = `<line x1="${at(x)}" x2="${at(x)}" y1="${at(1 - low)}" y2="${at(1 - high)}"/>`
    return `<g class="${isChosen ? "chosen" : "named"}">${bar}${dot}<text x="${at(x)}" y="${at(1 - labelY)}" dy="-5" ${side}>${isNumbered ? labelled.length : escaped(label)}</text></g>`
  })
  const chosen = points.some(({ isChosen }) => isChosen) ? " The orange mark is the recommendation." : ""
  const key = isNumbered ? `<ol>${names.map((name) => `<li>${escaped(name)}</li>`).join("")}</ol>` : ""
  const caption = `${escaped(title)}. A bar is a 95% interval, and small marks are other panels.${chosen}${key}`
  return `<figure class="plot"><svg role="img" aria-label="${escaped(title)}"><g class="grid">${grid.join("")}</g>${marks.join("")}</svg><figcaption class="note">${caption}</figcaption></figure>`
}
