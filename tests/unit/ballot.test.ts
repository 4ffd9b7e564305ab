import { describe, expect, test } from "bun:test"
import { letterAt, lettered, readDraftBallot, readOpenBallot, readOptionBallot } from "../../lib/rules/ballot.ts"
import { withoutThinking } from "../../lib/rules/speech.ts"

const options = lettered(["PostgreSQL", "MySQL", "SQLite with WAL"])

describe("a vote on options", () => {
  test.each([
    ["VOTE: MySQL", "B"],
    ["vote: b", "B"],
    ["Having weighed both options:\n\nVOTE: MySQL", "B"],
    ["**VOTE:** postgresql.", "A"],
    ["### Final vote\n\n**C**", "C"],
    ["VOTE: B. MySQL", "B"],
    ["VOTE: Option A (PostgreSQL)", "A"],
    ["I checked the schema.VOTE: MySQL", "B"],
    ["VOTE：MySQL", "B"],
    ["投票：B", "B"],
    ["```\nVOTE: SQLite with WAL\n```", "C"],
    ['{"vote": "MySQL", "why": "PostgreSQL bloats', "B"],
    ["VOTE: A\nOn reflection the vacuum cost decides it.\nVOTE: B\nHappy to go on.", "B"],
    ["VOTE: B\n> VOTE: A", "B"],
    ["The critic's VOTE: A ignores replication.\nVOTE: B", "B"],
    ["VOTE: <one option>\nVOTE: A", "A"],
    ["<think>VOTE: A</think>VOTE: B", "B"],
    ["VOTE: PostgreSQL, not MySQL", "A"],
  ])("%j is %s", (reply, letter) => expect(readOptionBallot(reply, options)?.votes).toEqual([letter]))

  test.each([
    "I do not agree with the others.",
    "PostgreSQL is clearly better.",
    "VOTE: Oracle",
    "VOTE: A or B",
    "VOTE: A, B",
    "VOTE: PostgreSQL or MySQL",
    "VOTE: A (MySQL)",
    "VOTE: A good question",
    "VOTE: MySQL if we shard",
    "VOTE: A\nVOTE: abstain",
    "Previous vote: A",
    'The advocate wrote "VOTE: A".',
    "<think>So VOTE: A, unless",
    "VOTE:",
  ])("%j is no vote", (reply) => expect(readOptionBallot(reply, options)).toBeNull())

  test("an option's text goes before another's letter, and the longest text wins", () => {
    const languages = lettered(["Rust", "C", "C++"])
    expect(readOptionBallot("VOTE: C", languages)?.votes).toEqual(["B"])
    expect(readOptionBallot("VOTE: C++", languages)?.votes).toEqual(["C"])
  })
})

test("an open ballot gives letters in order, a new position, or both", () => {
  const read = (reply) => readOpenBallot(reply, options)
  expect(read("VOTE: B, A")).toMatchObject({ votes: ["B", "A"], position: null })
  expect(read("VOTE: B and C, as they are the same")).toBeNull()
  expect(read("**POSITION:** Use a queue first")).toMatchObject({ votes: [], position: "Use a queue first" })
  expect(read("POSITION: Shard it\nVOTE: A")).toMatchObject({ votes: ["A"], position: "Shard it" })
  expect(read("POSITION: B")).toMatchObject({ votes: ["B"], position: null })
  expect(read("VOTE: A\nBut none is right.\nPOSITION: Queue it")).toMatchObject({ votes: [], position: "Queue it" })
  expect(read("VOTE: D")).toBeNull()
  expect(read("POSITION: <what you recommend>")).toBeNull()
})

test("a yes to a draft that hangs on a change is no yes", () => {
  expect(readDraftBallot("VOTE: yes")?.votes).toEqual(["A"])
  expect(readDraftBallot("VOTE: No, add a rollback")?.votes).toEqual(["B"])
  expect(readDraftBallot("VOTE: yes, provided that step 2 goes")).toBeNull()
  expect(readDraftBallot("VOTE: No objections")?.votes).toEqual(["A"])
  expect(readDraftBallot("VOTE: yes — however step 3 must change")).toBeNull()
  expect(readDraftBallot("VOTE: yes, but step 2 must go")).toBeNull()
})

test("letters go on past Z", () => expect([0, 25, 26, 27, 52].map(letterAt)).toEqual(["A", "Z", "AA", "AB", "BA"]))

test("reasoning is dropped whichever tag is missing, but a tag that is talked about stays", () => {
  expect(withoutThinking("<think>a</think>b\n<think>c")).toBe("b")
  expect(withoutThinking("Sure.<think>no</think>Yes.")).toBe("Sure.Yes.")
  expect(withoutThinking("musing</think>\nanswer")).toBe("answer")
  for (const text of [
    "Strip the <think> block, up to </think>\nfirst.",
    "```xml\n<think>\n```\nDone.",
    'Use `s.indexOf("</think>")` here.',
  ])
    expect(withoutThinking(text)).toBe(text)
})
