import { expect, test } from "bun:test"
import { recommend } from "../../../lib/features/eval/recommend.ts"
import { testLoss } from "../../../lib/features/eval/statistics.ts"
import { describeRecommendation } from "../../../lib/features/eval/view.ts"

/** The scores of a dear model and a cheap one, each of which finds the cases that its function accepts. */
function scorePair(cases, dear, cheap) {
  const panel = (names, cost, isFound) => {
    const finds = Array.from({ length: cases }, (_, index) => isFound(index))
    const seats = names.map((name) => ({ name, models: [{ id: `scripted/${name}`, variant: null }] }))
    return { seats, finds, scored: cases, found: finds.filter(Boolean).length, cost, priced: true }
  }
  const models = [panel(["dear"], 0.09, dear), panel(["cheap"], 0.01, cheap)]
  const all = panel(["dear", "cheap"], 0.1, (index) => dear(index) || cheap(index))
  return { isFinished: true, models, all, panels: [all, ...models] }
}

const always = () => true
const from = (first) => (index) => index >= first

test.each([
  ["the cheapest that loses little", 46, always, from(1), /^Seat scripted\/cheap alone.*missed 1 of.*under 10%/],
  ["a dearer one where the cheapest is in doubt", 45, always, from(1), /^Seat scripted\/dear alone.*missed none/],
  ["nothing from one bug too few", 28, always, always, /^Keep your panel.*cheap, missed none.*about 30 cases/],
  ["nothing from cases that no model solves", 40, from(30), from(30), /^Keep your panel.*about 120 cases/],
  ["nothing for a loss at the margin", 20, from(2), (index) => index < 9, /^Keep your panel.*more than 200 cases/],
  ["nothing where no bug was found", 5, from(5), from(5), /^Nothing is recommended, since no bug/],
])("it recommends %s", (_, cases, dear, cheap, text) => {
  const scores = scorePair(cases, dear, cheap)
  expect(describeRecommendation(recommend(scores), scores).join(" ")).toMatch(text)
})

// Each is the least n at which at most that many misses have a chance under 5%, at a rate of 10%.
test.each([
  [0, 29],
  [1, 46],
  [2, 61],
  [3, 76],
])("%d misses are a small loss from %d bugs on", (missed, bugs) => {
  expect([testLoss(missed, bugs - 1), testLoss(missed, bugs)]).toEqual(["unknown", "small"])
})

test("of nine bugs, four misses are a large loss and three are not yet", () => {
  expect([testLoss(3, 9), testLoss(4, 9)]).toEqual(["unknown", "large"])
})
