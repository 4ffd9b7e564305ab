import { expect, test } from "bun:test"
import * as fc from "fast-check"
import { openChat } from "../support/chat.ts"
import { HOSTS } from "../support/hosts.ts"
import { isolatedEnv, projectFor, serve } from "../support/opencode.ts"
import { scriptedProvider } from "../support/provider.ts"
import { readRun } from "../support/real-host.ts"
import { until } from "../support/scratch.ts"
import { debater, isVerdict } from "../support/scripts.ts"
import { moot } from "../support/shell.ts"

const KILLS = 20

test("SIGKILL at 20 seeded moments loses nothing recorded, and each host resumes what the last one left", async () => {
  let mayFinish = false
  const provider = await scriptedProvider((call) =>
    isVerdict(call) && !mayFinish ? { hang: "silent" } : debater(99)(call),
  )
  const participants = Array.from({ length: 4 }, (_, index) => ({ name: `seat${index}` }))
  const settings = {
    rounds: 10,
    consensus: { threshold: 1 },
    termination: { enable_stalemate_detection: false },
    presets: { wide: { participants: [...participants, { name: "critic" }] } },
    limits: { concurrency: 2 },
  }
  const root = projectFor(provider, { settings })
  const envs = new Map(HOSTS.map((version) => [version, isolatedEnv(version)]))
  const moments = fc.sample(
    fc.record({ calls: fc.integer({ min: 1, max: 3 }), ms: fc.noBias(fc.integer({ min: 0, max: 60 })) }),
    { seed: 7, numRuns: KILLS },
  )

  let recorded = []
  const chats = new Map()
  for (const [index, moment] of moments.entries()) {
    const version = HOSTS[index % HOSTS.length]
    const server = await serve(version, envs.get(version))
    const chat = await openChat(server, root)
    chats.set(version, [...(chats.get(version) ?? []), chat.id])
    provider.calls.length = 0
    ;(index ? chat.command("moot", "resume") : chat.command("debate", "--preset wide Which?")).catch(() => {})
    await until(() => provider.calls.length >= moment.calls || provider.calls.some(isVerdict), "a request")
    await Bun.sleep(moment.ms)
    const before = readRun(root).events
    await server.kill()

    const answered = recorded.flatMap((event) => (event.type === "turn.ended" ? [event.key] : []))
    expect(provider.calls.filter((call) => answered.includes(`round/${call.round}/${call.seat}`))).toEqual([])
    recorded = readRun(root).events
    expect(recorded.slice(0, before.length)).toEqual(before)
    expect(JSON.parse((await moot(root, ["show", "--json"])).out).status).toBe("paused")
  }

  mayFinish = true
  for (const [version, env] of envs) {
    const server = await serve(version, env)
    const chat = await openChat(server, root)
    expect(await chat.command("moot", version === HOSTS[0] ? "resume" : "fork")).toContain("after 10 rounds")
    // The seats' sessions that the crashes left are gone, and the user's own are not.
    expect((await chat.sessions()).map(({ id }) => id).sort()).toEqual([chat.id, ...chats.get(version)].sort())
    await server.kill()
  }
  expect(readRun(root).events.filter(({ type }) => type === "turn.ended")).toHaveLength(52)
}, 240_000)
