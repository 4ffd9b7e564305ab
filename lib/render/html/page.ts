import { readFileSync } from "node:fs"
import { join } from "node:path"
import { slug } from "../../base/names.ts"
import { oneLine } from "../../base/text.ts"
import { type Block, heading } from "../blocks.ts"
import { outcomeBlocks } from "../result.ts"
import { backgroundBlocks, statsBlocks, titleBlocks } from "../sections.ts"
import { entryBlocks, timeline } from "../timeline.ts"
import type { ViewedRun } from "../view.ts"
import { blocksHtml } from "./blocks.ts"
import { costChart, timeChart, votesChart } from "./charts.ts"
import { escaped } from "./elements.ts"
import { describeRunningTotals } from "./running-totals.ts"

/** The page is sent to people who have never used Moot. */
const ABOUT =
  "Made by Moot, an OpenCode plugin that puts several AI models on one task. Each seat is a model, and so is the judge."

const readAsset = (name: string): string => readFileSync(join(import.meta.dir, name), "utf8")

/** One page that needs nothing else. Its policy lets no request out, and no script but its own run. */
export function toHtml(state: ViewedRun): string {
  const entries = timeline(state)
  const totals = describeRunningTotals(state)
  const lastSeq = entries.at(-1)?.seq ?? 0
  const links: string[] = []
  const addToContents = (title: string): Block => {
    links.push(`<a href="#${slug(title)}">${escaped(title)}</a>`)
    return heading(2, title, slug(title))
  }
  const sections = (blocks: readonly Block[]): string =>
    blocksHtml(blocks.map((each) => (each.kind === "heading" && each.level === 2 ? addToContents(each.text) : each)))
  const chart = (title: string, body: string, classes = "chart"): string =>
    body && `<section class="${classes}">${sections([heading(2, title)])}${body}</section>`
  const parts = [
    sections(outcomeBlocks(state)),
    chart("Votes by round", votesChart(state), "chart pinned"),
    sections([...backgroundBlocks(state), heading(2, "Timeline")]),
    ...entries.map(
      (entry) =>
        `<article data-seq="${entry.seq}" data-title="${escaped(oneLine(entry.title))}" data-totals="${escaped(totals.get(entry.seq) ?? "")}">${blocksHtml(entryBlocks(entry))}</article>`,
    ),
    chart("Turns in time", timeChart(state)),
    chart("Cost by model", costChart(state)),
    // These figures hold only at the end, so a replay fades them until then.
    `<section class="whole-run" data-seq="${lastSeq}">${sections(statsBlocks(state))}</section>`,
  ]
  const script = readAsset("replay.js").replaceAll("\r", "")
  const hash = new Bun.CryptoHasher("sha256").update(script).digest("base64")
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash}'">
<title>${escaped(oneLine(state.input.topic, 120))}</title>
<style>${["page.css", "charts.css", "phone-and-paper.css"].map(readAsset).join("")}</style>
<main>
${blocksHtml(titleBlocks(state))}
<p class="note">${ABOUT}</p>
<nav aria-label="Contents">${links.join(" ")}</nav>
${parts.join("\n")}
</main>
<div id="replay"><label for="step">Replay</label><input id="step" type="range" min="1" max="${entries.length}" value="${entries.length}" autocomplete="off"><output>The whole run</output><span id="totals">${escaped(totals.get(lastSeq) ?? "")}</span></div>
<script>${script}</script>
</html>
`
}
