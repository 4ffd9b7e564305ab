import { Refusal } from "../../base/refusal.ts"
import { oneLine } from "../../base/text.ts"
import type { Context, Reply } from "../../commands/command.ts"
import { repliesOf, searchRuns, termsOf } from "../../commands/run-index.ts"
import { openRuns } from "../../engine/index.ts"
import type { RunState } from "../../log/fold.ts"
import { bullets, heading, line } from "../../render/blocks.ts"
import { listingJson } from "../../render/json.ts"
import { toChat } from "../../render/markdown.ts"
import { excerpt } from "../../render/prose/excerpt.ts"
import { captionOf } from "../../render/sections.ts"
import { verdictOf } from "../../render/view.ts"
import type { HistoryCall } from "./index.ts"

const AROUND_CHARS = 80

function matchIn(state: RunState, query: string): string | null {
  const pattern = new RegExp(
    termsOf(query)
      .map((term) => RegExp.escape(term))
      .join("|"),
    "i",
  )
  const reply = repliesOf(state).findLast((said) => pattern.test(said))
  const at = reply?.search(pattern) ?? 0
  return reply ? oneLine(reply.slice(Math.max(0, at - AROUND_CHARS), at + 2 * AROUND_CHARS)).toWellFormed() : null
}

export async function search({ query, limit }: HistoryCall<"search">, context: Context): Promise<Reply> {
  using runs = await openRuns(context)
  const found = searchRuns(runs, query, limit)
  if (!found) throw new Refusal("Search needs SQLite 3.43 or later, and this system's is older. Everything else works.")
  const hits = found.map((state) => ({
    state,
    verdict: excerpt(verdictOf(state) ?? "", 300),
    excerpt: matchIn(state, query),
  }))
  const blocks = hits.flatMap(({ state, verdict, excerpt: match }) => [
    heading(3, oneLine(state.input.topic, 100)),
    bullets([
      captionOf(state),
      ...(verdict ? [`Verdict: ${verdict}`] : []),
      ...(match && !verdict.includes(match) ? [`Match: …${match}…`] : []),
    ]),
  ])
  return {
    text: toChat(blocks.length ? blocks : [line("No run matches.")]),
    json: () => hits.map(({ state, ...found }) => ({ ...listingJson(state), ...found })),
  }
}
