import { expect, test } from "bun:test"
import * as fc from "fast-check"
import { markedRequest } from "../../lib/hosts/opencode/cache-marks.ts"

/** What a turn of these requests pays under Anthropic's rules, over what it would pay with no cache. */
function costRatio(sizes) {
  let [paid, cached] = [0, 0]
  for (const [step, size] of sizes.entries()) {
    const marked = sizes[markedRequest(sizes.slice(0, step + 1), 0)] ?? 0
    paid += 0.1 * cached + 1.25 * (marked - cached) + (size - marked)
    cached = marked
  }
  return paid / sizes.reduce((sum, size) => sum + size, 0)
}

const growing = (steps) => steps.map((_, last) => steps.slice(0, last + 1).reduce((sum, size) => sum + size, 0))

test("whatever a seat reads, and wherever it stops, the cache costs it at most the stake", async () => {
  const reads = fc.array(fc.integer({ min: 100, max: 60_000 }), { minLength: 1, maxLength: 40 })
  await fc.assert(
    fc.property(reads, (steps) => {
      expect(costRatio(growing(steps))).toBeLessThanOrEqual(1.03)
    }),
    { seed: 16 },
  )
})

test("a long reading costs far less than with no cache", () => {
  expect(costRatio(growing(Array(21).fill(5000)))).toBeLessThan(0.35)
})
