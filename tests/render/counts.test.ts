import { expect, test } from "bun:test"
import { timeChart } from "../../lib/render/html/charts.ts"
import { failing, inProcess } from "../support/in-process.ts"
import { debater, isVerdict, reviewing } from "../support/scripts.ts"

/* What a report says of a seat in one place agrees with what it says in another. */

const settings = { models: ["scripted/alpha", "scripted/beta", "scripted/gamma"], consensus: { threshold: 0.6 } }

test("a dissenter is quoted by its own case, not by its rebuttal", async () => {
  const script = (call) => {
    if (isVerdict(call)) return "Use X."
    const opening = call.round === 1 ? "Mine is simpler." : "The strongest point against me is speed."
    return `${opening}\nVOTE: ${call.seat === "critic" ? "B" : "A"}`
  }
  const t = inProcess({ script, settings })
  await t.moot("debate --agents advocate,critic,reviewer --option X --option Y Which?")
  expect((await t.moot("export")).text).toMatch(/backs "Y": “Mine is simpler\.”.*against me is speed/s)
})

test("ricks does not count the author of the text among those who approved it", async () => {
  const t = inProcess({ script: reviewing({ "reviewer-2": "rollback" }), settings })
  await t.moot("ricks Plan it")
  const { text } = await t.moot("export")
  expect(text).toMatch(/2 of 3 reviewers approved this very text.* reviewer-2 \S+ wrote it, and was not asked/)
  expect(text).not.toContain("Changed their mind")

  await t.moot('fork --note "Mind the load"')
  expect((await t.moot("export")).text).toMatch(/3 of 3 reviewers approved this very text, in \d rounds\.\n/)
})

test("the stats of a paused run count the failed turns that paused it", async () => {
  const t = inProcess({ script: (call) => (call.seat === "critic" ? failing("auth") : debater()(call)), settings })
  await t.moot("debate Which?")
  expect((await t.moot("export")).text).toMatch(
    /Paused.*failed in 1 turn\..*Failed turns.*\| critic \| 0 \| 1 \| 1 \|/s,
  )
})

test("a seat's lane counts the time of overlapping requests once, so it stays within the axis", () => {
  const model = { id: "scripted/alpha", variant: null }
  const spans = { a: [0, 4], b: [1, 2], c: [3, 5], d: [7, 9] }
  const events = Object.entries(spans)
    .flatMap(([key, [from, to]]) => [
      { type: "turn.started", key, seat: "alpha", model, at: from * 1000 },
      { type: "turn.ended", key, at: to * 1000 },
    ])
    .sort((a, b) => a.at - b.at)
  expect(timeChart({ events })).toMatch(/<span>7\.0 s<\/span>.*From 0 to 9\.0 s/)
})
