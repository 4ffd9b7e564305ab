import { expect, test } from "bun:test"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { Readable } from "node:stream"
import * as fc from "fast-check"
import { openChat } from "../support/chat.ts"
import { HOSTS } from "../support/hosts.ts"
import { inProcess } from "../support/in-process.ts"
import { isolatedEnv, projectFor, serve } from "../support/opencode.ts"
import { scriptedProvider } from "../support/provider.ts"
import { readRun } from "../support/real-host.ts"
import { REPO, until } from "../support/scratch.ts"
import { debater, isVerdict } from "../support/scripts.ts"
import { moot } from "../support/shell.ts"

const participants = ["seat0", "seat1", "seat2", "seat3", "critic"].map((name) => ({ name }))
const settings = {
  consensus: { threshold: 1 },
  termination: { enable_stalemate_detection: false },
  presets: { wide: { participants } },
  limits: { concurrency: 2 },
}

/** Each moment is `ms` after the request number `calls`. */
const seededMoments = (count, longestMs) =>
  fc.sample(fc.record({ calls: fc.integer({ min: 1, max: 3 }), ms: fc.noBias(fc.nat(longestMs)) }), {
    seed: 7,
    numRuns: count,
  })

const answeredKeys = (root) => readRun(root).events.flatMap(({ type, key }) => (type === "turn.ended" ? [key] : []))

async function expectKillLosesNothing(root, kill) {
  const before = readRun(root).events
  await kill()
  expect(readRun(root).events.slice(0, before.length)).toEqual(before)
}

test("SIGKILL at 20 seeded moments loses nothing recorded, and no recorded turn is asked again", async () => {
  const t = inProcess({ script: debater(99), files: { ".opencode/moot.json": settings } })
  let answered = []
  for (const [index, moment] of (await seededMoments(20, 6)).entries()) {
    const line = index ? "resume" : "debate --preset wide --rounds 10 Which?"
    const child = Bun.spawn([process.execPath, join(REPO, "tests/support/debating.ts"), t.root, line])
    const asked = []
    const reached = Promise.withResolvers()
    const reading = (async () => {
      for await (const key of createInterface({ input: Readable.from(child.stdout) }))
        if (asked.push(key) >= moment.calls || key.startsWith("verdict")) reached.resolve()
    })()
    await Promise.race([reached.promise, reading])
    await Bun.sleep(moment.ms)
    await expectKillLosesNothing(t.root, () => {
      child.kill("SIGKILL")
      return Promise.all([child.exited, reading])
    })
    expect([child.signalCode, t.summary().status]).toEqual(["SIGKILL", "paused"])
    expect(asked.filter((key) => answered.includes(key))).toEqual([])
    answered = answeredKeys(t.root)
  }
  expect(answered.length).toBeGreaterThan(0)
  expect((await t.moot("resume")).text).toContain("after 10 rounds")
  expect(answeredKeys(t.root)).toHaveLength(52)
})

test("after SIGKILL each host resumes what the last one left, and removes the sessions of its own crashes", async () => {
  const provider = await scriptedProvider()
  const root = projectFor(provider, { settings })
  const envs = new Map(HOSTS.map((version) => [version, isolatedEnv(version)]))
  let answered = []
  const chats = new Map()
  for (const [index, moment] of (await seededMoments(2 * HOSTS.length, 60)).entries()) {
    const version = HOSTS[index % HOSTS.length]
    const server = await serve(version, envs.get(version))
    const chat = await openChat(server, root)
    chats.set(version, [...(chats.get(version) ?? []), chat.id])
    provider.calls.length = 0
    // One request hangs, so that every crash leaves a seat's session behind.
    provider.script = (call) =>
      isVerdict(call) || provider.calls.length === moment.calls ? { hang: "silent" } : debater(99)(call)
    const command = index ? ["moot", "resume"] : ["debate", "--preset wide --rounds 3 Which?"]
    chat.command(...command).catch(() => {})
    await until(() => provider.calls.length >= moment.calls || provider.calls.some(isVerdict), "a request")
    await Bun.sleep(moment.ms)
    await expectKillLosesNothing(root, server.kill)
    expect(provider.calls.filter(({ key }) => answered.includes(key))).toEqual([])
    expect(JSON.parse((await moot(root, ["show", "--json"])).out).status).toBe("paused")
    answered = answeredKeys(root)
  }
  expect(answered.length).toBeGreaterThan(0)

  provider.script = debater(99)
  for (const [version, env] of envs) {
    const server = await serve(version, env)
    const chat = await openChat(server, root)
    expect(await chat.command("moot", version === HOSTS[0] ? "resume" : "fork")).toContain("after 3 rounds")
    // The seats' sessions that the crashes left are gone, and the user's own are not.
    expect((await chat.sessions()).map(({ id }) => id).sort()).toEqual([chat.id, ...chats.get(version)].sort())
    await server.kill()
  }
  expect(answeredKeys(root)).toHaveLength(17)
}, 240_000)
