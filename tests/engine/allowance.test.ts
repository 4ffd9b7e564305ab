import { expect, test } from "bun:test"
import * as fc from "fast-check"
import { Allowance } from "../../lib/engine/budget/allowance.ts"
import { failing, inProcess } from "../support/in-process.ts"
import { debater } from "../support/scripts.ts"

/** A model that writes as much as it may, up to `wanted` tokens, and is billed at the catalogue's prices. */
function billed(wanted, cachedShare = 0) {
  return (call) => {
    const input = Math.ceil((call.system + call.prompt).length / 4)
    const output = Math.min(wanted, call.maxOutput ?? wanted)
    const usage = {
      input,
      cached: Math.floor(input * cachedShare),
      output,
      cost: (input + 2 * output) / 1e6,
      priced: true,
    }
    return output < wanted ? { ...failing("truncated"), usage } : { text: debater(99)(call), usage }
  }
}

test("no run passes its limit, whatever the answers' length and however many are under way", async () => {
  const t = inProcess()
  const property = fc.property(
    fc.integer({ min: 1, max: 300 }),
    fc.integer({ min: 1, max: 8000 }),
    async (thousandths, wanted) => {
      Object.assign(t, { script: billed(wanted), settings: { limits: { max_cost: thousandths / 1000 } } })
      const { cost, provisional } = await t.json("discuss --preset six-hats --option X --option Y Which?")
      expect(cost).toBeLessThanOrEqual(thousandths / 1000)
      // A reply that the limit cut short is a pause, and no seat's failure.
      expect(provisional).toBe(false)
    },
  )
  await fc.assert(property, { seed: 4, numRuns: 30 })
})

test.each([{ max_cost: 0.009 }, { max_tokens: 5000 }])(
  "%j pauses a run, and each resume grants a fresh allowance",
  async (limits) => {
    const t = inProcess({ script: billed(1500), settings: { limits } })
    expect((await t.moot("debate --option x --option y Which?")).text).toContain(`limits.${Object.keys(limits)[0]}`)
    expect([t.summary().pause.reason, t.calls.length]).toEqual(["limit", 2])
    await t.moot("resume")
    expect([t.summary().status, t.calls.length]).toEqual(["paused", 4])
    expect((await t.json("resume")).status).toBe("finished")
  },
)

test("under the default limits, no answer is capped and no turn waits", async () => {
  const t = inProcess({ script: (call) => Bun.sleep(5).then(() => billed(600)(call)) })
  await t.moot("discuss --preset six-hats Plan it")
  expect(t.calls.filter(({ maxOutput }) => maxOutput !== null)).toEqual([])
  expect(
    t
      .run()
      .events.slice(1, 7)
      .map(({ type }) => type),
  ).toEqual(Array(6).fill("turn.started"))
})

test("cached tokens count at a tenth", async () => {
  const statusWith = async (cachedShare) => {
    const t = inProcess({
      script: billed(10, cachedShare),
      settings: { limits: { max_tokens: 40_000 } },
      files: { "a.txt": "word ".repeat(10_000) },
    })
    return (await t.json("debate --file a.txt Which?")).status
  }
  expect([await statusWith(0), await statusWith(1)]).toEqual(["paused", "finished"])
})

test("a provider that sends no count still uses up the allowance", () => {
  const allowance = new Allowance()
  using meter = allowance.open(
    { price: { input: 10, output: 100 }, output: 8000 },
    { max_cost: 1, max_tokens: null },
    50_000,
  )
  meter.report([{ input: 0, cached: 0, output: 1000, cost: 0, priced: false }])
  expect(allowance.spent.max_cost).toBeCloseTo(0.6)
})
