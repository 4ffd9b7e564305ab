import { setTimeout as sleep } from "node:timers/promises"
import * as v from "valibot"
import { fold, type RunState } from "../log/fold.ts"
import { Log } from "../log/log.ts"
import { spentOn } from "../log/usage.ts"
import { fields, whole } from "../rules/check.ts"
import { Refusal } from "../rules/refusal.ts"
import { type Block, line, table } from "../views/blocks.ts"
import { listingJson, summaryJson } from "../views/json.ts"
import { toChat } from "../views/markdown.ts"
import { viewOf } from "../views/protocols.ts"
import { standingOf } from "../views/result.ts"
import { titleBlocks } from "../views/sections.ts"
import { attemptsOf } from "../views/stats.ts"
import { cost, oneLine, timestamp } from "../views/text.ts"
import { entryBlocks, timeline } from "../views/timeline.ts"
import { action, type Context } from "./action.ts"
import { RunName } from "./calls.ts"
import { resultReply } from "./reply.ts"

export function readRun(context: Context, name: string): RunState {
  using log = new Log(context.project.root)
  return log.read(name)
}

export const List = fields({ limit: v.optional(whole(1, 100_000), 20) })

export const list = action(List, ({ limit }, context) => {
  using log = new Log(context.project.root)
  const ids = log.ids(limit + 1)
  const listed = ids.slice(0, limit).map((id) => {
    const run = log.read(id)
    const row = [
      id,
      timestamp(run.createdAt),
      viewOf(run).kind,
      standingOf(run),
      cost(spentOn(attemptsOf(run))),
      oneLine(run.input.topic, 60),
    ]
    return { row, json: listingJson(run) }
  })
  const blocks: Block[] = listed.length
    ? [
        table(
          ["Run", "Started", "Kind", "Outcome", "Cost", "Topic"],
          listed.map(({ row }) => row),
        ),
      ]
    : [line("No runs yet. Start one with /debate.")]
  if (ids.length > limit) blocks.push(line("There are older runs; `--limit` shows more."))
  return { text: toChat(blocks), json: () => listed.map(({ json }) => json) }
})

export const Show = fields({ run: RunName, verbose: v.optional(v.boolean()) })

export const show = action(Show, ({ run, verbose }, context) =>
  resultReply(readRun(context, run), context, { verbose, titled: true }),
)

const Replay = fields({
  run: RunName,
  speed: v.optional(v.pipe(v.number(), v.finite(), v.gtValue(0, "expected a number above 0, such as 1 or 10"))),
  until: v.optional(whole(1, 1e9)),
})

export const replay = action(Replay, async ({ run, speed, until }, context) => {
  const { id, events } = readRun(context, run)
  if (until && until > events.length) throw new Refusal(`Run ${id} has only ${events.length} events.`)
  const state = fold(id, events.slice(0, until))
  const entries = timeline(state)
  const title = titleBlocks(state).slice(0, 1)
  const json = (): object => ({ ...summaryJson(state), events: state.events })
  if (!speed) return { text: toChat([...title, ...entries.flatMap(entryBlocks)]), json }

  const { print, signal } = context
  if (!print) throw new Refusal("--speed plays a run in a shell, and without --json.")
  print(toChat(title))
  for (const [index, entry] of entries.entries()) {
    // The time that a run lay paused is not played.
    const gap = state.events[entry.seq - 1]?.type.match(/resumed|forked|imported/)
      ? 0
      : entry.at - (entries[index - 1]?.at ?? entry.at)
    await sleep(Math.max(0, gap) / speed, undefined, { signal })
    print(`\n${toChat(entryBlocks(entry))}`)
  }
  return { text: "" }
})
