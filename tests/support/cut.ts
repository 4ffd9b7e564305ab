import { expect } from "bun:test"
import { cpSync, existsSync } from "node:fs"
import { join } from "node:path"
import { Log } from "../../lib/log/log.ts"
import { inProcess } from "./in-process.ts"

/** What a run came to, without what may differ between two ways there: time, spending and the order of arrival. */
export function essence(t, name) {
  const { turns, decisions, ending } = t.run(name)
  return {
    ending,
    decisions: Object.fromEntries(decisions),
    turns: Object.fromEntries([...turns].map(([key, { outcome }]) => [key, outcome])),
  }
}

/** Cuts a finished run after every event, as a crash would, and resumes each stump. */
export async function expectEveryCutResumes(finished, files, env) {
  const { events } = finished.run()
  const prompts = new Map(
    events.filter(({ type }) => type === "turn.started").map(({ key, prompt }) => [key, prompt.join("")]),
  )
  const t = inProcess({ script: finished.script, sides: finished.sides, settings: finished.settings, files, env })
  // A review reads the state that git has stored.
  if (existsSync(join(finished.root, ".git")))
    cpSync(join(finished.root, ".git"), join(t.root, ".git"), { recursive: true })
  for (let length = 1; length < events.length; length++) {
    const stump = [{ ...events[0], owner: null }, ...events.slice(1, length)]
    using log = new Log(t.root, { create: true })
    log.append(`stump${length}`, stump)
    await t.moot("resume")
    expect(essence(t)).toEqual(essence(finished))

    const recorded = stump.filter(({ type }) => type === "turn.ended").map(({ key }) => key)
    const asked = t
      .run()
      .events.slice(length)
      .filter(({ type }) => type === "turn.started")
    expect(asked.filter(({ key }) => recorded.includes(key))).toEqual([])
    expect(asked.map(({ prompt }) => prompt.join(""))).toEqual(asked.map(({ key }) => prompts.get(key)))
  }
}
