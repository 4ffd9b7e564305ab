import { describe, expect, test } from "bun:test"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import * as fc from "fast-check"
import { Log } from "../../lib/log/log.ts"
import { thisProcess } from "../../lib/log/owner.ts"
import { essence, expectEveryCutResumes } from "../support/cut.ts"
import { failing, inProcess } from "../support/in-process.ts"
import { until } from "../support/scratch.ts"
import { debater, isRepair, isVerdict } from "../support/scripts.ts"

const THREE = "--agents advocate,critic,reviewer"
const NO_STALEMATE = { termination: { enable_stalemate_detection: false } }

/** Takes a repair turn and loses a seat on its way. */
const eventful = (call) => {
  if (call.seat === "reviewer" && call.round === 2) return failing()
  return call.seat === "advocate" && call.round === 2
    ? "No ballot."
    : debater(3)(isRepair(call) ? { ...call, seat: "advocate" } : call)
}

test.each([`debate ${THREE} Which?`, `discuss ${THREE} Plan it`])(
  "%s, cut after any event, resumes to the same result and pays for no turn twice",
  async (line) => {
    const t = inProcess({ script: eventful, settings: NO_STALEMATE })
    await t.moot(line)
    expect(t.calls.some(isRepair) && t.summary().provisional).toBe(true)
    await expectEveryCutResumes(t)
  },
)

test("the order of arrival changes nothing, and whatever fails is never a vote", async () => {
  const t = inProcess({ settings: NO_STALEMATE })
  const faults = fc.subarray(
    [1, 2, 3].flatMap((round) => ["advocate", "critic", "reviewer"].map((seat) => `${round}/${seat}`)),
    { maxLength: 4 },
  )
  const property = fc.property(faults, fc.iterator(fc.nat(20), { minLength: Infinity }), async (broken, delays) => {
    const script = (call) =>
      broken.includes(`${call.round}/${call.seat}`) ? { ...failing("truncated"), text: "VOTE: A" } : debater(99)(call)
    t.script = script
    await t.moot(`debate ${THREE} --option X --option Y Which?`)
    const inOrder = essence(t)
    t.script = async (call) => {
      for (let ticks = delays.next().value * 5; ticks > 0; ticks--) await null
      return script(call)
    }
    await t.moot(`debate ${THREE} --option X --option Y Which?`)
    expect(essence(t)).toEqual(inOrder)
    for (const { round, standings } of t.run().decisions.values()) {
      expect(standings.filter(({ seat, carried }) => broken.includes(`${round}/${seat}`) && !carried)).toEqual([])
    }
    t.script = debater(99)
    expect((await t.json("resume")).status).toBe("finished")
  })
  await fc.assert(property, { seed: 3, numRuns: 25 })
})

test.each(["provider_error", "auth", "rate_limit", "empty", "truncated", "filtered", "overflow"])(
  "a seat that fails with %s is named, and never a vote",
  async (kind) => {
    const script = (call) =>
      call.seat === "reviewer" ? { ...failing(kind), text: "POSITION: half" } : debater(99)(call)
    const t = inProcess({ script })
    const summary = await t.json(`debate --rounds 1 ${THREE} Which?`)
    expect(t.run().turns.get("round/1/reviewer").outcome.failure.kind).toBe(kind)
    expect(summary).toMatchObject({ status: "finished", provisional: true, failed: ["reviewer"] })
    expect(summary.tallies[0].choices.flatMap(({ seats }) => seats)).toEqual(["advocate", "critic"])
  },
)

test("a resumed run sees the files and settings that it began with", async () => {
  const t = inProcess({ script: () => failing("auth"), files: { "a.txt": "before" }, settings: { rounds: 1 } })
  await t.moot("debate --file a.txt Which?")
  writeFileSync(join(t.root, "a.txt"), "after")
  Object.assign(t, { script: debater(), settings: { rounds: 5 } })
  expect(await t.json("resume")).toMatchObject({ status: "finished", rounds: 1 })
  expect(t.calls.at(-1).prompt).toContain("before")
})

test("of two resumes at once, exactly one pays", async () => {
  const t = inProcess({ script: () => failing("auth") })
  await t.moot("debate Which?")
  Object.assign(t, { script: debater() }).calls.length = 0
  const rivals = await Promise.allSettled([t.moot("resume"), t.moot("resume")])
  expect(rivals.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"])
  expect(t.calls).toHaveLength(5)
})

test("a pid that now belongs to another process does not keep a run alive", async () => {
  const t = inProcess()
  await t.moot("debate Which?")
  using log = new Log(t.root)
  const [started] = t.run().events
  log.append("alive", [{ ...started, owner: thisProcess() }])
  log.append("reused", [{ ...started, owner: { ...thisProcess(), started: "earlier" } }])
  expect([t.summary("alive").status, t.summary("reused").status]).toEqual(["running", "paused"])
})

describe("limits", () => {
  test("failed attempts count towards the cost", async () => {
    const t = inProcess({ script: (call) => (call.seat === "reviewer" ? failing() : debater()(call)) })
    expect((await t.json(`debate --rounds 1 ${THREE} Which?`)).cost).toBeCloseTo(0.05)
  })

  test("concurrency holds", async () => {
    let open = 0
    let peak = 0
    const script = async (call) => {
      peak = Math.max(peak, ++open)
      await Bun.sleep(1)
      open--
      return debater()(call)
    }
    await inProcess({ script, settings: { limits: { concurrency: 2 } } }).moot("discuss --preset six-hats Plan it")
    expect(peak).toBe(2)
  })

  test("a stop starts none of the turns that are waiting for their place", async () => {
    const t = inProcess({ script: () => new Promise(() => {}), settings: { limits: { concurrency: 1 } } })
    const going = t.moot("discuss --preset six-hats Plan it")
    await until(() => t.calls.length)
    t.stop.abort()
    await going
    expect([t.calls.length, t.summary().pause.reason]).toEqual([1, "stopped"])
  })
})

describe("fork", () => {
  async function forked(flags, line = "debate Which?") {
    const t = inProcess({ script: debater(99) })
    const parent = await t.json(line)
    t.calls.length = 0
    const child = await t.json(`fork ${flags}`)
    expect(t.summary(parent.id)).toEqual(parent)
    expect(child).toMatchObject({ parent: parent.id, status: "finished" })
    expect(child.cost).toBeCloseTo(t.calls.length * 0.01)
    return {
      t,
      child,
      asked: t.calls.map((call) =>
        isVerdict(call) ? `verdict ${call.model}` : `${call.round} ${call.seat} ${call.model}`,
      ),
    }
  }

  test("another judge pays for the verdict alone", async () =>
    expect((await forked("--seat judge=scripted/beta")).asked).toEqual(["verdict beta"]))

  test("one more round is held even after a stalemate", async () => {
    expect((await forked("--rounds 3")).asked).toEqual(["3 advocate lead", "3 critic lead", "verdict lead"])
  })

  test("a note gets a round of its own, in which every seat reads it", async () => {
    const { t, child } = await forked('--note "We have no DBA"', "debate --rounds 2 Which?")
    expect(child.rounds).toBe(3)
    expect(t.calls.map(({ prompt }) => prompt.includes("We have no DBA"))).toEqual([true, true, true])
  })

  test("--at asks again from a round, or from a turn while its siblings stay", async () => {
    expect((await forked("--at 2")).asked).toEqual(["2 advocate lead", "2 critic lead", "verdict lead"])
    expect((await forked("--at round/2/advocate")).asked).toEqual(["2 advocate lead", "verdict lead"])
  })

  test("a new model in a seat keeps the other seats' sealed openings", async () => {
    expect((await forked("--seat critic=scripted/beta")).asked).toEqual([
      "1 critic beta",
      "2 advocate lead",
      "2 critic beta",
      "verdict lead",
    ])
  })

  test("fewer rounds cut the run short", async () => {
    const { child, asked } = await forked("--rounds 1")
    expect([child.rounds, child.stop, asked]).toEqual([1, "round_limit", ["verdict lead"]])
  })

  test.each([
    ["--at 9", /round or turn "9".*round\/1\/critic/],
    ["--seat nobody=scripted/beta", /seat "nobody".*critic/],
    ["--seat critic=scripted/nope", /Unknown model/],
    ["--seat critic", /name=provider\/model/],
  ])("%s is refused, and makes no run", async (flags, message) => {
    const t = inProcess()
    await t.moot("debate Which?")
    await expect(t.moot(`fork ${flags}`)).rejects.toThrow(message)
    expect(await t.json("list")).toHaveLength(1)
  })
})

test("tally recounts with no model call", async () => {
  const t = inProcess({ script: debater(99) })
  await t.moot(`debate ${THREE} Which?`)
  t.calls.length = 0
  const outcomes = await Promise.all(
    ["", "--threshold 0.6", "--without critic", "--without critic --without reviewer"].map((flags) =>
      t.json(`tally ${flags}`),
    ),
  )
  expect(outcomes.map(({ outcome }) => outcome)).toEqual(["split", "consensus", "consensus", "split"])
  await expect(t.moot("tally --without nobody")).rejects.toThrow(/Unknown seat/)
  expect(t.calls).toEqual([])
})

test("a bare stop finds a running run behind any number of newer ones", async () => {
  const t = inProcess({ script: () => new Promise(() => {}) })
  const going = t.moot("debate Which?")
  await until(() => t.calls.length === 2)
  t.script = debater()
  for (let count = 0; count < 21; count++) await t.moot("lab --models scripted/beta Which?")
  expect((await t.moot("stop")).text).toContain("is paused")
  expect((await going).exit).toBe(3)
})

test("a run of another flow replays, but neither resumes nor forks", async () => {
  const t = inProcess()
  await t.moot("debate Which?")
  const [started] = t.run().events
  using log = new Log(t.root)
  log.append("older", [{ ...started, owner: null, input: { ...started.input, flow: 0 } }])
  for (const verb of ["resume", "fork"]) await expect(t.moot(`${verb} older`)).rejects.toThrow(/whose steps differ/)
  expect((await t.moot("replay older")).text).toContain("Which?")
})
