import { expect, test } from "bun:test"
import { inProcess } from "../support/in-process.ts"
import { debater } from "../support/scripts.ts"

test("the export has the summary, stats, the tally by round and every turn whole", async () => {
  const t = inProcess({ script: debater(3), settings: { termination: { enable_stalemate_detection: false } } })
  await t.moot("debate Which?")
  const { text } = await t.moot("export")
  expect(text.match(/^## .*/gm)).toEqual([
    "## Verdict",
    "## Tally",
    "## Tally by round",
    "## Run",
    "## Timeline",
    "## Stats",
  ])
  expect(text).toContain("| Choice | Round 1 | Round 2 | Round 3 |")
  expect(text).toContain("| scripted/lead | 8 | 0 | 800 | 80 |")
  expect(text.match(/^> (advocate|critic) argues in round \d/gm)).toHaveLength(6)
})

test("a decision record has the options, the reasons and the dissent, and chooses nothing after a split", async () => {
  const t = inProcess({ script: debater(99), settings: { consensus: { threshold: 0.6 } } })
  await t.moot("debate --agents advocate,critic,reviewer Which database?")
  const { text } = await t.moot("export --format adr")
  expect(Bun.YAML.parse(text.split("---")[1])).toMatchObject({ status: "proposed", consulted: { length: 3 } })
  expect(text.match(/^## .*/gm).join()).toBe(
    "## Context and Problem Statement,## Considered Options,## Decision Outcome,## Pros and Cons of the Options,## More Information",
  )
  expect(text).toMatch(/Chosen option: "Use PostgreSQL".*### Use MySQL\s+Argued by critic.*### Dissent\s+critic/s)
  await t.moot("debate Which database?")
  expect((await t.moot("export --format adr")).text).toContain("No option was chosen")
})
