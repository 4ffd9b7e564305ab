import { statSync } from "node:fs"
import { join } from "node:path"
import { factsOfAll, repliesOf, searchRuns } from "../../lib/commands/run-index.ts"
import { inProcess } from "../support/in-process.ts"
import { runsOf } from "../support/real-host.ts"
import { scratch } from "../support/scratch.ts"
import { debater } from "../support/scripts.ts"
import { MOOT, moot, start } from "../support/shell.ts"
import { median, report, timed } from "./measure.ts"
import { prose } from "./prose.ts"

const FIVE = "--agents advocate,critic,researcher,bridge,reviewer --option X --option Y"
const settings = {
  consensus: { threshold: 1 },
  termination: { enable_stalemate_detection: false },
  limits: { max_tokens: null },
}
const wordy = (call) => `${prose(call.prompt.slice(-3000), 2400)}\n${debater(99)(call)}`

/** Copies one run of 31 turns, each time with other words in its topic and replies. */
async function filled(runs) {
  const t = inProcess({ script: wordy, settings })
  await t.moot(`debate --rounds 6 ${FIVE} TOPIC-HERE`)
  const { events } = t.run()
  const replies = repliesOf(t.run())
  const pool = prose("pool", 4_000_000)
  const root = scratch()
  using store = runsOf(root, { create: true })
  const { log } = store
  for (let first = 0; first < runs; first += 500) {
    log.write(() => {
      for (let run = first; run < first + 500; run++) {
        const own = new Map(
          replies.map((reply, index) => [
            reply,
            `${run} ${pool.substr((run * 7717 + index * 104_729) % 3_990_000, 2400)}${reply.slice(2400)}`,
          ]),
        )
        own.set("TOPIC-HERE", prose(run, 60))
        const swap = (text) => own.get(text) ?? text
        const copy = events.map((event) => ({
          ...event,
          ...(event.input && { input: { ...event.input, topic: swap(event.input.topic) } }),
          ...(event.prompt && { prompt: event.prompt.map(swap) }),
          ...(event.outcome?.ok && { outcome: { ...event.outcome, text: swap(event.outcome.text) } }),
        }))
        log.append(`run${run}`, copy)
      }
    })
  }
  factsOfAll(store)
  searchRuns(store, "x", 1)
  return root
}

/** A child's peak memory starts from its parent's, so a small process stands between. */
async function peakMb(cwd, args) {
  const measure = `console.log(Bun.spawnSync(${JSON.stringify([MOOT, ...args])}, { stdout: "ignore" }).resourceUsage.maxRSS)`
  return Number((await start([process.execPath, "-e", measure], { cwd, env: process.env })).out) / 1e6
}

export async function log() {
  const common = prose("pool", 2000)
    .split(/\W+/)
    .sort((a, b) => a.length - b.length)[1]
  const verbs = [
    ["list"],
    ["show"],
    ["export"],
    ["export", "--format", "html"],
    ["replay"],
    ["search", prose(5, 60).split(" ")[2]],
    ["search", common],
    ["stats"],
  ]
  const names = [
    "list",
    "show",
    "export, md",
    "export, html",
    "replay",
    "search, one word of a topic",
    "search, a word in every run",
    "stats",
  ]
  const rows = names.map((Verb) => ({ Verb }))
  for (const runs of [1000, 10_000]) {
    const root = await filled(runs)
    for (const [index, args] of verbs.entries()) {
      rows[index][`${runs} runs, ms`] = await median(5, async () => {
        const { code, err } = await moot(root, args)
        if (code !== 0) throw new Error(err)
      })
      rows[index][`${runs} runs, MB`] = await peakMb(root, args)
    }
  }
  report("A log of runs of 31 turns, whole process", rows)

  const files = Object.fromEntries([1, 2, 3, 4].map((part) => [`${part}.txt`, prose(part, 256 * 1024)]))
  const t = inProcess({
    script: wordy,
    settings,
    files,
    catalog: { models: [{ id: "scripted/lead", variants: [], window: 1e6, output: 8000, price: null }] },
  })
  const ms = await timed(() =>
    t.moot(
      `debate --rounds 10 ${FIVE} ${Object.keys(files)
        .map((name) => `--file ${name}`)
        .join(" ")} Which?`,
    ),
  )
  const distinct = [...Object.values(files), ...repliesOf(t.run())].join("").length
  const { size } = statSync(join(t.root, ".moot/log.db"))
  report("Log size with 1 MiB attached, 5 seats and 10 rounds", [
    { "Distinct text, kB": distinct / 1000, "Log, kB": size / 1000, Ratio: size / distinct, "Engine time, ms": ms },
  ])
}
