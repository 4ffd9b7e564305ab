import { describe, expect, test } from "bun:test"
import { letterAt } from "../../../lib/base/names.ts"
import { lettered, readDraftBallot, readOpenBallot, readOptionBallot } from "../../../lib/features/discuss/read.ts"

const options = lettered(["PostgreSQL", "MySQL", "SQLite with WAL"])

describe("a vote on options", () => {
  test.each([
    ["VOTE: MySQL", "B"],
    ["vote: b", "B"],
    ["Having weighed both options:\r\n\r\nVOTE: MySQL\r\n", "B"],
    ["**VOTE:** postgresql.", "A"],
    ["**VOTE: MySQL**.", "B"],
    ["__Vote__: `B`", "B"],
    ["## VOTE: *C*", "C"],
    ["### Vote\n\n**C**", "C"],
    ["VOTE: B. MySQL", "B"],
    ["VOTE：ＭｙＳＱＬ。", "B"],
    ["```\nVOTE: SQLite with WAL\n```", "C"],
    ["VOTE: B\nAs I said.\nVOTE: MySQL", "B"],
    ["## Vote\nIt is close.\n\nVOTE: B", "B"],
    ["The critic's VOTE: A ignores replication.\nVOTE: B", "B"],
  ])("%j is %s", (reply, letter) => expect(readOptionBallot(reply, options)?.votes).toEqual([letter]))

  test.each([
    "PostgreSQL is clearly better.",
    "VOTE: Oracle",
    "VOTE: A or B",
    "VOTE: A, B",
    "VOTE: A (MySQL)",
    "VOTE: A. MySQL",
    "VOTE: A good question",
    "VOTE: MySQL?",
    "VOTE: ~~MySQL~~",
    "VOTE: ❌ MySQL",
    "VOTE: MySQL if we shard",
    "VOTE: PostgreSQL, not MySQL",
    "VOTE: A\nVOTE: abstain",
    "VOTE: abstain\nVOTE: A",
    "VOTE: A\nOn reflection the vacuum cost decides it.\nVOTE: B",
    "I checked the schema.VOTE: A\nVOTE: B",
    "VOTE: B\nHappy to go on.",
    "> VOTE: A",
    "Previous vote: A",
    'The advocate wrote "VOTE: A".',
    "VOTE:",
  ])("%j is no vote", (reply) => expect(readOptionBallot(reply, options)).toBeNull())

  test("beside an option that is a letter, only the options' own texts count", () => {
    const read = (value) => readOptionBallot(`VOTE: ${value}`, lettered(["Rust", "C", "C++", "A*"]))?.votes[0]
    expect(["C", "C++", "A*", "A"].map(read)).toEqual(["B", "C", "D", undefined])
  })
})

test("an open ballot gives letters in order, or a new position", () => {
  const read = (reply) => readOpenBallot(reply, options)
  expect(read("VOTE: B, A")).toMatchObject({ votes: ["B", "A"], position: null })
  expect(read("**POSITION:** Use a queue first")).toMatchObject({ votes: [], position: "Use a queue first" })
  expect(read("POSITION: B")).toMatchObject({ votes: ["B"], position: null })
  for (const reply of [
    "VOTE: B, C, as they are the same",
    "POSITION: Shard it\nVOTE: A",
    "VOTE: A\nBut none is right.\nPOSITION: Queue it",
    "VOTE: D",
    "POSITION: <what you recommend>",
  ])
    expect(read(reply)).toBeNull()
})

test("a vote on a draft is a bare yes or no", () => {
  expect(["VOTE: Yes.", "VOTE: no"].map((reply) => readDraftBallot(reply).votes)).toEqual([["A"], ["B"]])
  for (const value of ["yes, provided that step 2 goes", "No objections", "A", "ja"])
    expect(readDraftBallot(`VOTE: ${value}`)).toBeNull()
})

test("letters go on past Z", () => expect([0, 25, 26, 27, 52].map(letterAt)).toEqual(["A", "Z", "AA", "AB", "BA"]))
