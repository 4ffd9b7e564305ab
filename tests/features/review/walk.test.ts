import { expect, test } from "bun:test"
import { walk } from "../../support/walk.ts"

test("through everyday git, a review's verdict equals that of --full after every step", async () => {
  const { mismatches, ...tally } = await walk(4, 95)
  expect(mismatches).toEqual([])
  // The walk proves nothing unless it has met each of these.
  expect(Object.entries(tally).filter(([, count]) => count === 0)).toEqual([])
}, 300_000)
