import { readFileSync } from "node:fs"
import { join } from "node:path"
import { oneLine } from "../../base/text.ts"
import { resultBlocks } from "../result.ts"
import { statsBlocks, titleBlocks } from "../sections.ts"
import { entryBlocks, timeline } from "../timeline.ts"
import type { ViewedRun } from "../view.ts"
import { blocksHtml } from "./blocks.ts"
import { costChart, timeChart, votesChart } from "./charts.ts"
import { escaped } from "./escape.ts"

const REPLAY = `
const slider = document.querySelector("#replay input")
const entries = document.querySelectorAll("article")
slider.addEventListener("input", () => {
  const entry = entries[slider.value - 1]
  for (const part of document.querySelectorAll("[data-seq]")) part.classList.toggle("later", +part.dataset.seq > +entry.dataset.seq)
  document.querySelector("#replay output").textContent = entry.dataset.title
  if (document.querySelector("#timeline").getBoundingClientRect().top < innerHeight / 2) entry.scrollIntoView()
})`

/** One page that needs nothing else. Its policy lets no request out, and no script but its own run. */
export function toHtml(state: ViewedRun): string {
  const entries = timeline(state)
  const result = resultBlocks(state)
  const afterVerdict = result.findIndex((block, index) => index > 0 && block.kind === "heading" && block.level === 2)
  const split = afterVerdict < 0 ? result.length : afterVerdict
  const script = new Bun.CryptoHasher("sha256").update(REPLAY).digest("base64")
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${script}'">
<title>${escaped(oneLine(state.input.topic, 120))}</title>
<style>${readFileSync(join(import.meta.dir, "page.css"), "utf8")}</style>
<main>
${blocksHtml([...titleBlocks(state), ...result.slice(0, split)])}
${votesChart(state)}${timeChart(state)}${costChart(state)}
${blocksHtml([...result.slice(split), ...(state.protocol.details?.(state) ?? []), ...statsBlocks(state)])}
<h2 id="timeline">Timeline</h2>
${entries.map((entry) => `<article data-seq="${entry.seq}" data-title="${escaped(oneLine(entry.title))}">${blocksHtml(entryBlocks(entry))}</article>`).join("\n")}
</main>
<div id="replay"><label for="step">Replay</label><input id="step" type="range" min="1" max="${entries.length}" value="${entries.length}"><output>The whole run</output></div>
<script>${REPLAY}</script>
</html>
`
}
