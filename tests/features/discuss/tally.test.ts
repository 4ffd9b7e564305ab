import { expect, test } from "bun:test"
import { quorumOf } from "../../../lib/engine/run/run.ts"
import { lettered } from "../../../lib/features/discuss/read.ts"
import { agreedChoice, nextPoll, stopAfter, tally } from "../../../lib/features/discuss/tally.ts"

const choices = lettered(["x", "y", "z"])
const poll = (...ballots) => ({
  choices,
  standings: ballots.map((votes, index) => ({ seat: `s${index}`, votes: [...votes], carried: false })),
})
const ballot = (votes, position = null) => ({ kind: "ballot", votes, position })
const rules = { rounds: 5, minRounds: 1, threshold: 0.8, stalemateRounds: 2 }

test("abstentions count against agreement", () => expect(tally(poll("A", "A", "", "")).agreement).toBe(0.5))

test("nobody voting is no agreement, at any threshold", () =>
  expect(agreedChoice(tally(poll("", "")), 0)).toBeUndefined())

test("ties go by first choices, and otherwise stay ties", () => {
  expect(tally(poll("BA", "BA", "AB")).leaders.map(({ letter }) => letter)).toEqual(["B"])
  expect(agreedChoice(tally(poll("A", "B")), 0.5)).toBeUndefined()
})

test("equal positions do not split the vote", () => expect(agreedChoice(tally(poll("AB", "BA")), 1)?.letter).toBe("A"))

test("a failed seat keeps its last ballot, and one that never answered is left out", () => {
  const next = nextPoll(poll("A", "B"), [
    { seat: "s0", ballot: ballot(["A"]) },
    { seat: "s1", ballot: "failed" },
    { seat: "s2", ballot: "failed" },
  ])
  expect(next.standings).toEqual([
    { seat: "s0", votes: ["A"], carried: false },
    { seat: "s1", votes: ["B"], carried: true },
  ])
})

test("the same position twice gets one letter", () => {
  const casts = ["Use X.", "use x", "Use Y"].map((position, index) => ({
    seat: `s${index}`,
    ballot: ballot([], position),
  }))
  expect(nextPoll({ choices: [], standings: [] }, casts).standings.map(({ votes }) => votes[0])).toEqual([
    "A",
    "A",
    "B",
  ])
})

test("a quorum is most of the seats, and at least two", () =>
  expect([2, 3, 4, 5, 12].map(quorumOf)).toEqual([2, 2, 3, 3, 7]))

test("each stop has its name", () => {
  const split = poll("A", "B")
  expect(stopAfter(1, [poll("A", "A")], rules)).toBe("consensus")
  expect(stopAfter(1, [poll("A", "A")], { ...rules, minRounds: 2 })).toBeNull()
  expect(stopAfter(2, [split, split], rules)).toBe("stalemate")
  expect(stopAfter(2, [poll("B", "A"), split], rules)).toBeNull()
  expect(stopAfter(5, [split], rules)).toBe("round_limit")
})

test("seats that all reject a draft have no consensus", () => {
  const rejected = { ...poll("B", "B"), choices: lettered(["yes", "no"]) }
  expect(stopAfter(2, [rejected], { ...rules, mode: "collaborative", options: [] })).toBeNull()
})
