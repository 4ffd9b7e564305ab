import { cleanUp } from "../support/scratch.ts"
import { walk } from "../support/walk.ts"

/* The long form of the review's random walk: `bun tests/bench/walk.ts <first seed> <walks> <steps of each>`. */

const [first = 1, walks = 50, steps = 100] = process.argv.slice(2).map(Number)
const total = { mismatches: [] }
for (let seed = first; seed < first + walks; seed++) {
  const { mismatches, ...counts } = await walk(seed, steps)
  for (const mismatch of mismatches) console.log(JSON.stringify(mismatch))
  for (const [name, count] of Object.entries(counts)) total[name] = (total[name] ?? 0) + count
  total.mismatches.push(...mismatches)
}
console.log({ ...total, mismatches: total.mismatches.length })
await cleanUp()
