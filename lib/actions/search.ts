import * as v from "valibot"
import { matching, refresh } from "../log/digests.ts"
import type { RunState } from "../log/fold.ts"
import { Log } from "../log/log.ts"
import { fields, text, whole } from "../rules/check.ts"
import { bullets, heading, line } from "../views/blocks.ts"
import { digestOf, repliesOf } from "../views/digest.ts"
import { listingJson } from "../views/json.ts"
import { toChat } from "../views/markdown.ts"
import { verdictOf } from "../views/protocols.ts"
import { captionOf } from "../views/sections.ts"
import { oneLine } from "../views/text.ts"
import { action } from "./action.ts"

const AROUND_CHARS = 80
const MOST_TERMS = 32

export const Search = fields({ query: text(1000), limit: v.optional(whole(1, 100), 10) })

function termsOf(query: string): string[] {
  const terms = [...query.matchAll(/"([^"]+)"|\S+/g)].map(([word, phrase]) => phrase ?? word)
  return terms.filter((term) => /[\p{L}\p{N}]/u.test(term)).slice(0, MOST_TERMS)
}

/** The runs that hold every term, or failing that, those that hold any. */
export function searchRuns(log: Log, query: string, limit: number): string[] {
  const terms = termsOf(query)
  if (terms.length === 0) return []
  refresh(log, digestOf)
  const exact = matching(log, terms, "AND", limit)
  return exact.length ? exact : matching(log, terms, "OR", limit)
}

function excerpt(state: RunState, query: string): string | null {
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

export const search = action(Search, ({ query, limit }, context) => {
  using log = new Log(context.project.root)
  const hits = searchRuns(log, query, limit).map((id) => {
    const state = log.read(id)
    return { state, verdict: oneLine(verdictOf(state) ?? "", 300), excerpt: excerpt(state, query) }
  })
  const blocks = hits.flatMap(({ state, verdict, excerpt }) => [
    heading(3, oneLine(state.input.topic, 100)),
    bullets([
      captionOf(state),
      ...(verdict ? [`Verdict: ${verdict}`] : []),
      ...(excerpt && !verdict.includes(excerpt) ? [`Match: …${excerpt}…`] : []),
    ]),
  ])
  return {
    text: toChat(blocks.length ? blocks : [line("No run matches.")]),
    json: () => hits.map(({ state, ...found }) => ({ ...listingJson(state), ...found })),
  }
})
