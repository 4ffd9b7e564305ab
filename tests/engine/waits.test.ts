import { describe, expect, test } from "bun:test"
import { Log } from "../../lib/log/log.ts"
import { thisProcess } from "../../lib/log/owner.ts"
import { stoppedClock } from "../support/clock.ts"
import { inProcess } from "../support/in-process.ts"
import { until } from "../support/scratch.ts"
import { debater } from "../support/scripts.ts"

const passing = (kind, more) => ({ failure: { kind, message: `scripted ${kind}`, transient: true, ...more } })
const never = () => new Promise(() => {})

describe("retries", () => {
  test.each([
    ["a passing fault is retried after 1 s and 3 s", passing("provider_error"), [1000, 3000]],
    ["a wait that the provider names is sat out", passing("rate_limit", { retryAfterMs: 9000 }), [9000, 9000]],
    ["a rate limit is waited for 61 s in all", passing("rate_limit", { retryAfterMs: 40_000 }), [40_000]],
  ])("%s, and then no more", async (_, reply, waits) => {
    using clock = stoppedClock()
    const t = inProcess({ script: () => reply })
    const going = t.json("advise Why?")
    for (const [index, ms] of waits.entries()) {
      await until(() => clock.waits()[0] === ms, `a wait of ${ms} ms`)
      expect(t.calls).toHaveLength(index + 1)
      clock.advance(ms)
    }
    expect([(await going).status, t.calls.length, clock.waits()]).toEqual(["paused", waits.length + 1, []])
  })

  test("a stop ends the wait", async () => {
    using clock = stoppedClock()
    const t = inProcess({ script: () => passing("provider_error") })
    const going = t.json("advise Why?")
    await until(() => clock.waits()[0] === 1000)
    t.stop.abort()
    expect([(await going).pause.reason, t.calls.length, clock.waits()]).toEqual(["stopped", 1, []])
  })
})

describe("deadlines", () => {
  const settings = { limits: { silence_ms: 60_000, turn_timeout_ms: 300_000 } }
  const answers = (t) => t.run().events.filter(({ type }) => type === "turn.ended").length

  test.each([
    ["a silent seat is cut once the others have a quorum", false, 60_000, "no response after 60.0 s"],
    ["a response that has begun has until the turn's timeout", true, 300_000, "no whole answer after 300.0 s"],
  ])("%s", async (_, begins, ms, message) => {
    using clock = stoppedClock()
    const script = (call) => {
      if (call.seat !== "reviewer") return debater()(call)
      if (begins) call.onBegin()
      return never()
    }
    const t = inProcess({ script, settings })
    const going = t.moot("debate --rounds 1 --option X --option Y --agents advocate,critic,reviewer Which?")
    await until(() => t.calls.length === 3 && answers(t) === 2)
    expect(clock.waits()[0]).toBe(ms)
    clock.advance(ms)
    await going
    expect(t.run().turns.get("round/1/reviewer").outcome.failure).toEqual({ kind: "timeout", message })
  })

  test("a silent seat is waited for while the batch needs it", async () => {
    using clock = stoppedClock()
    const gate = Promise.withResolvers()
    const script = async (call) => (call.seat === "critic" && (await gate.promise)) || debater()(call)
    const t = inProcess({ script, settings })
    const going = t.json("debate --rounds 1 --option X --option Y Which?")
    await until(() => t.calls.length === 2 && answers(t) === 1)
    clock.advance(299_999)
    gate.resolve()
    expect(await going).toMatchObject({ status: "finished", provisional: false })
  })
})

test("a run whose process gives no sign of a stop for 3 s is paused from outside", async () => {
  const t = inProcess()
  await t.moot("debate Which?")
  using log = new Log(t.root)
  log.append("deaf", [{ ...t.run().events[0], owner: thisProcess() }])
  using clock = stoppedClock()
  const stopping = t.moot("stop deaf")
  for (const ms of [2950, 50]) {
    await until(() => clock.waits().length)
    expect(t.summary("deaf").status).toBe("running")
    clock.advance(ms)
  }
  await stopping
  expect(t.summary("deaf").pause.reason).toBe("stopped")
})

test.each([
  [269_000, true],
  [270_000, false],
])("materials that were cached %d ms ago are still marked for the judge: %p", async (ms, isMarked) => {
  using clock = stoppedClock()
  const script = (call) => {
    if (call.seat === "critic") clock.advance(ms)
    return debater()(call)
  }
  const settings = { limits: { turn_timeout_ms: 600_000 } }
  const t = inProcess({ script, settings, files: { "a.md": "A fact.\n".repeat(1000) } })
  await t.moot("debate --rounds 1 --file a.md --option X --option Y Which?")
  expect([t.calls[0], t.calls.at(-1)].map(({ cache }) => cache.prefix !== "")).toEqual([true, isMarked])
})
