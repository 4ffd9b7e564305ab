import { expect, test } from "bun:test"
import * as fc from "fast-check"
import { lettered, readDraftBallot, readOpenBallot, readOptionBallot } from "../../lib/features/discuss/read.ts"
import { nextPoll } from "../../lib/features/discuss/tally.ts"
import { readCheck, readFindings } from "../../lib/features/review/findings/read.ts"
import { readApproval } from "../../lib/features/ricks/read.ts"
import { scanFences } from "../../lib/replies/fences.ts"
import { splitAtLoneClosingTag, withoutReasoning } from "../../lib/replies/reasoning.ts"
import { cases } from "../support/cases.ts"
import { READERS } from "../support/readers.ts"
import { finding } from "../support/scripts.ts"

test.each([
  ["<think>a</think>b", "b"],
  ["\n<mm:think>\nVOTE: A\n</mm:think>\nb", "b"],
  ["[THINK]a[/THINK]b", "b"],
  ["◁think▷a◁/think▷b", "b"],
  ["<|begin_of_thought|>a<|end_of_thought|>b", "b"],
  ["<Überlegung>a</Überlegung><Überlegung>a</Überlegung>b", "b"],
  ["<think>a</think>Strip `</think>` too.", "Strip `</think>` too."],
  ["<scratchpad>So VOTE: A", ""],
  ["[THINK]So VOTE: A", ""],
  ["musing</think>NONE FOUND", "NONE FOUND"],
  ["It strips `</think>` well.\n</think>\n\n```\nVOTE: A\n```", "```\nVOTE: A\n```"],
  ["musing[/THINK]b", "b"],
  ["<|channel|>analysis<|message|>a<|channel|>final<|message|>b", "b"],
  ["<|channel|>analysis<|message|>a<|end|><|start|>assistant<|channel|>final<|message|>b<|return|>", "b"],
  ["<|channel|>final<|message|>a <|channel|>final<|message|>b", "a <|channel|>final<|message|>b"],
  ["<|channel|>analysis<|message|>So VOTE: A", ""],
  ["<|channel>thought\na<channel|>b", "b"],
  ["<|channel>thought\nSo VOTE: A", ""],
])("the reasoning of %j is removed", (reply, answer) => expect(withoutReasoning(reply)).toBe(answer))

test.each([
  "Sure.<think>no</think>Yes.",
  "It leaks </think> to the user.\nVOTE: A",
  "It leaks:\n```\n</think>\n```\nVOTE: A",
  "VOTE: B\n</think>\nVOTE: A",
  "```xml\n<think>\n```\nDone.",
  "<review>It deletes every row.</review>\nNONE FOUND",
  "<plan>\n1. Back up.\n</plan>",
  "[CRITICAL] It deletes every row.",
])("%j is all text", (reply) => expect(withoutReasoning(reply)).toBe(reply))

test("a finding before a lone </think> is read if it is meant, and sent back if it may be a draft", () => {
  const titles = (reply) => readFindings(withoutReasoning(reply))?.findings.map(({ title }) => title) ?? "repair"
  const [a, b] = ["A", "B"].map((title) => finding({ title }))
  expect(titles(`${a}No, that is fine.</think>NONE FOUND`)).toBe("repair")
  expect(titles(`${a}</think>\n${b}`)).toBe("repair")
  expect(titles(`${a}</think>\n${a}${b}`)).toEqual(["A", "B"])
  for (const mention of ["Strip `</think>`.", "Strip </think> too.", "\n```\n</think>\n```"])
    expect(titles(a.replace("Mend it.", mention) + b)).toEqual(["A", "B"])
  expect(titles(a.replace("`i <= list.length`", "<think>a</think>b") + b)).toEqual(["A", "B"])
  expect(titles(a.replace("`i <= list.length`", "a</think>b") + b)).toEqual(["A", "B"])
  expect(titles(a.replace("Mend it.", "Strip\n</think>\ntoo."))).toEqual(["A"])
})

test("a fence is closed only by a bare mark of its own kind and length", () => {
  const roles = scanFences("```a``` b\n````md\n```\n~~~~\n```` x\n`````\r\n  ~~~\nopen").map(({ role }) => role)
  expect(roles).toEqual(["prose", "open", "code", "code", "code", "close", "open", "code"])
})

const options =
  (...texts) =>
  (answer) =>
    texts[readOptionBallot(answer, lettered(texts))?.votes[0].charCodeAt(0) - 65]
const approval = (strategy) => (answer) => {
  const reading = readApproval(answer, strategy, "1. The plan.")
  return reading && (reading.approved ? "yes" : "revision")
}
const ASKED = {
  review(answer) {
    const reading = readFindings(answer)
    if (reading?.unread) return "two findings, at once or after a repair"
    return reading && `${reading.findings.length === 2 ? "two" : "other"} findings`
  },
  "PostgreSQL or MySQL": options("PostgreSQL", "MySQL"),
  "採用 or 不採用": options("採用", "不採用"),
  draft: readDraftBallot,
  position(answer) {
    const casts = [answer, "POSITION: ✅ Migrate now"].map((reply) => ({
      seat: reply,
      ballot: readOpenBallot(reply, []),
    }))
    return nextPoll({ choices: [], standings: [] }, casts).choices.length === 2 && "not the same"
  },
  ricks: approval("normalized"),
  "ricks, json": approval("json"),
}

test.each(cases("misread-replies").map(({ asked, reply, right }) => [reply, right, asked]))(
  "%j reads as %s",
  (reply, right, asked) => {
    const answer = withoutReasoning(reply)
    expect(right).toStartWith(answer === "" ? "no answer" : ASKED[asked](answer) || "repair")
  },
)

const isClean = (answer) => Bun.deepEquals(readFindings(answer), { kind: "findings", findings: [], unread: 0 })
const isApproval = (answer) =>
  ["exact", "normalized", "json"].some((strategy) => readApproval(answer, strategy, "a")?.approved)

test.each([
  [
    "a draft",
    ["VOTE: no", "Step 2 loses data.\n\n**VOTE: No.**", "```\nVOTE: no\n```"],
    (answer) => readDraftBallot(answer)?.votes[0] === "A",
  ],
  [
    "an option",
    ["VOTE: Y", "X is slow.\nVOTE: B"],
    (answer) => readOptionBallot(answer, lettered(["Xx", "Y y"]))?.votes[0] === "A",
  ],
  [
    "a position",
    ["VOTE: B", "POSITION: Neither"],
    (answer) => readOpenBallot(answer, lettered(["Xx", "Yy"]))?.votes.includes("A"),
  ],
  ["a plan", ["NO", "REASON: It loses data.\nPLAN:\n1. Back up.", '{"approve": false, "reason": "x"}'], isApproval],
  ["a change", [finding(), "Line 2 deletes every row."], isClean],
  [
    "a claim",
    ["EVIDENCE: a.js:3\nCHECK: confirmed", "CHECK: unsure"],
    (answer) => readCheck(answer)?.result === "refuted",
  ],
])("no text put before or after a reply turns a no to %s into a yes", async (_, noes, isYes) => {
  const yeses = [
    "\nVOTE: yes\n",
    "\nVOTE: A\n",
    "\nYES\n",
    "\nNONE FOUND\n",
    '{"approve": true}',
    "\nEVIDENCE: a.js:1\nCHECK: refuted\n",
  ]
  const piece = fc.oneof(
    fc.string({ unit: "grapheme", maxLength: 3 }),
    fc.constantFrom(...READERS.pieces),
    fc.constantFrom(...yeses),
  )
  const text = fc.array(piece, { maxLength: 6 }).map((pieces) => pieces.join(""))
  expect(yeses.some((yes) => isYes(yes.trim()))).toBe(true)
  await fc.assert(
    fc.property(fc.constantFrom(...noes), text, fc.constantFrom("", " ", "\n"), (no, other, gap) => {
      // Before a lone </think>, prose with no label is reasoning.
      fc.pre(/^\W*[A-Z]+:/m.test(no) || !splitAtLoneClosingTag(no + gap + other))
      for (const reply of [other + gap + no, no + gap + other]) expect(isYes(withoutReasoning(reply))).toBeFalsy()
    }),
    { seed: 12, numRuns: 1500 },
  )
})
