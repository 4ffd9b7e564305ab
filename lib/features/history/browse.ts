import { setTimeout as sleep } from "node:timers/promises"
import { bareName } from "../../base/names.ts"
import { Refusal } from "../../base/refusal.ts"
import { oneLine, timestamp } from "../../base/text.ts"
import type { Context, Reply } from "../../commands/command.ts"
import { replyFor } from "../../commands/launch.ts"
import { repliesOf, searchRuns, termsOf } from "../../commands/run-index.ts"
import { type LoadedRun, openRuns } from "../../engine/index.ts"
import type { RunState } from "../../log/fold.ts"
import { UnreadableRun } from "../../log/fold.ts"
import { spentOn } from "../../log/usage.ts"
import { bullets, heading, line, table } from "../../render/blocks.ts"
import { listingJson, summaryJson } from "../../render/json.ts"
import { toChat } from "../../render/markdown.ts"
import { excerpt } from "../../render/prose/excerpt.ts"
import { statusText } from "../../render/result.ts"
import { captionOf, titleBlocks } from "../../render/sections.ts"
import { entryBlocks, timeline } from "../../render/timeline.ts"
import { titleOf } from "../../render/title.ts"
import { attemptsOf, cost } from "../../render/totals.ts"
import { kindOf, verdictOf } from "../../render/view.ts"
import type { HistoryCall } from "./index.ts"

/* The verbs that find past runs and print them. */

const AROUND_CHARS = 80

function summariseRun(run: LoadedRun | UnreadableRun): { row: string[]; json: object } {
  const { id } = run
  if (run instanceof UnreadableRun) {
    return {
      row: [id, "", "", "unreadable", "", `Damaged, or from a newer version: ${oneLine(run.detail, 60)}`],
      json: { id, status: "unreadable", outcome: null, fault: run.message },
    }
  }
  return {
    row: [
      id,
      timestamp(run.createdAt),
      kindOf(run) + run.annotations.map(({ suffix }) => suffix).join(""),
      statusText(run),
      cost(spentOn(attemptsOf(run))),
      oneLine(titleOf(run), 80),
    ],
    json: listingJson(run),
  }
}

const UNIT_MS = { h: 3_600_000, d: 86_400_000, w: 604_800_000 }

function parseSince(since: string): number {
  const [, count, unit] = /^(\d{1,5})([hdw])$/.exec(since) ?? []
  if (count) return Date.now() - Number(count) * UNIT_MS[unit as keyof typeof UNIT_MS]
  // The list gives its times in UTC.
  const day = new Date(`${since}T00:00Z`)
  if (day.toJSON()?.startsWith(`${since}T`)) return day.getTime()
  throw new Refusal(
    `--since takes a date such as 2027-01-31, or a span such as 12h, 3d or 2w, and "${since}" is neither.`,
  )
}

/** A verb names its runs too: "review" a code review, and "discuss" a discussion. */
function isOfKind(run: LoadedRun | UnreadableRun, kind: string): boolean {
  const [wanted, own] = [bareName(kind), run instanceof UnreadableRun ? "unreadable" : bareName(kindOf(run))]
  return own === `code${wanted}` || own.startsWith(wanted.replace(/^advise$/, "advi"))
}

export async function listRuns({ limit, kind, since }: HistoryCall<"list">, context: Context): Promise<Reply> {
  using runs = await openRuns(context)
  const ids = since ? runs.log.startedSince(parseSince(since)) : runs.log.ids(kind ? undefined : limit + 1)
  const all = ids.values().map((id) => runs.tryRead(id))
  const found = [...all.filter((run) => !kind || isOfKind(run, kind)).take(limit + 1)]
  const entries = found.slice(0, limit).map(summariseRun)
  const rows = entries.map(({ row }) => row)
  const blocks = [
    rows.length
      ? table(["Run", "Started", "Kind", "Outcome", "Cost", "Topic"], rows)
      : line(
          kind || since
            ? "No run matches."
            : "No runs yet. Start one with `moot debate <question>`, or `/debate` in OpenCode.",
        ),
  ]
  if (found.length > limit) blocks.push(line("There are older runs; `--limit` shows more."))
  return { text: toChat(blocks), json: () => entries.map(({ json }) => json) }
}

export async function showRun({ run, verbose }: HistoryCall<"show">, context: Context): Promise<Reply> {
  using runs = await openRuns(context)
  return replyFor({ state: runs.readLinked(run), remarks: [] }, context, { verbose, titled: true })
}

export async function replayRun({ run, speed, until }: HistoryCall<"replay">, context: Context): Promise<Reply> {
  using runs = await openRuns(context)
  const { id, events } = runs.read(run)
  if (until && until > events.length) throw new Refusal(`Run ${id} has only ${events.length} events.`)
  const state = runs.decode(id, events.slice(0, until))
  const entries = timeline(state)
  const title = titleBlocks(state).slice(0, 1)
  const json = (): object => ({ ...summaryJson(state), events: state.events })
  if (!speed) return { text: toChat([...title, ...entries.flatMap(entryBlocks)]), json }

  const { print, signal } = context
  if (!print) throw new Refusal("--speed plays a run in a shell, and without --json.")
  await print(toChat(title))
  for (const [index, entry] of entries.entries()) {
    // The time that a run lay paused is not played.
    const followsPause = state.events[entry.seq - 1]?.type.match(/resumed|forked|imported/)
    const gap = followsPause ? 0 : entry.at - (entries[index - 1]?.at ?? entry.at)
    await sleep(Math.max(0, gap) / speed, undefined, { signal })
    await print(`\n${toChat(entryBlocks(entry))}`)
  }
  return { text: "" }
}

function quoteLastMatch(state: RunState, query: string): string | null {
  const pattern = new RegExp(termsOf(query).map(RegExp.escape).join("|"), "i")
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
    excerpt: quoteLastMatch(state, query),
  }))
  const blocks = hits.flatMap(({ state, verdict, excerpt: match }) => [
    heading(3, oneLine(titleOf(state), 120)),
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
