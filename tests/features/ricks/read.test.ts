import { expect, test } from "bun:test"
import { ricksMention } from "../../../lib/features/ricks/mention.ts"
import { readApproval } from "../../../lib/features/ricks/read.ts"
import { withoutReasoning } from "../../../lib/replies/reasoning.ts"
import { cases } from "../../support/cases.ts"

const PLAN = "1. Back up the table.\n2. Add the column.\n3. Fill it in batches.\n4. Drop the old one."

function read(reply, strategy = "normalized") {
  const reading = readApproval(withoutReasoning(reply), strategy, PLAN)
  return reading ? (reading.approved ? "approve" : "revise") : "repair"
}

test("no labelled case reads as its opposite, and every bare yes approves", () => {
  const results = cases("approvals").map((each) => ({ ...each, got: read(each.content) }))
  expect(results.filter(({ got, expected }) => got !== "repair" && got !== expected)).toEqual([])
  expect(results.filter(({ content, got }) => /^[\s*`#]*yes[\s*`.]*$/i.test(content) && got !== "approve")).toEqual([])
})

test.each(["yes", "`YES`", "**Yes.**", "# YES", "```text\nYES\n```", '```json\n{\n  "approve": true\n}\n```'])(
  "%j approves",
  (reply) => expect(read(reply)).toBe("approve"),
)

test.each([
  "LGTM",
  "Yes?",
  "Yes, the plan is sound.",
  "YES. However, step 4 needs a lock.",
  "The rollback is missing.\n\nYES",
  "YES\nREASON: Step 1 drops the table before the backup, which loses data.",
  "YES\nPLAN: unchanged",
  "YES\nNO",
  "NO",
  "YES，但需要补充监控。",
  '{"approve": true, "reason": "But add a rollback."}',
  '{"approve": false, "approve": true}',
  '{"approve": tr',
])("%j is asked about", (reply) => expect(read(reply)).toBe("repair"))

test("exact takes only a bare YES, and json only an object", () => {
  const replies = ["YES\n", "**Yes.**", '{"approve": true}', "REASON: x\nPLAN: y", '{"approve": false, "reason": "x"}']
  expect(replies.map((reply) => read(reply, "exact"))).toEqual(["approve", "repair", "repair", "revise", "revise"])
  expect(replies.map((reply) => read(reply, "json"))).toEqual(["repair", "repair", "approve", "revise", "revise"])
})

test.each([
  `0. Take a lock.\n${PLAN}`,
  PLAN.replace("in batches", "in batches of 500"),
  PLAN.split("\n").toReversed().join("\n"),
  `${PLAN}\n\`\`\`sh\nmake\n\`\`\``,
])("the whole plan %j begins at its own label, and replaces the old one", (plan) =>
  expect(
    readApproval(`I read it.\n**Reason:** The plan: it is wrong.\n## PLAN\n${plan}`, "normalized", PLAN),
  ).toMatchObject({
    reason: "The plan: it is wrong.",
    plan,
  }),
)

test.each([
  "1. Back up the table twice.\n2. The rest is unchanged.",
  "1. Back up the table.\n2. Spalte anlegen, mit Vorgabewert.\n(Rest wie oben)",
  "0. Take a lock.\n0b. Check it.\n0c. Log it.\n1. Back up the table.\n其余不变",
  "1. Back up the table.\n2. Add the column.",
  `${PLAN}\n\`\`\`sh\nmake`,
  "unchanged",
])("the partial plan %j is an objection that replaces nothing, and the drafter still sees it", (plan) =>
  expect(readApproval(`REASON: x\nPLAN:\n${plan}`, "normalized", PLAN)).toMatchObject({
    approved: false,
    plan: null,
    reason: `x\n${plan}`,
  }),
)

test.each([
  ["@ricks plan the rollout", "plan the rollout"],
  ["Ask @ricks for a rollout plan.", "a rollout plan."],
  ["It's risky, so @ricks: check what's `left`", "It's risky, so @ricks: check what's `left`"],
  ["Can you ask @ricks for a plan?", "a plan?"],
  ["Don't use @ricks for this", null],
  ["@ricks", ""],
  ["Type `@ricks setup` first", null],
  ["```\n@ricks plan\n```", null],
  ["> @ricks plan\nWhat was that?", null],
  ['He wrote "ask @ricks for it"', null],
  ["Try '@ricks plan' later", null],
  ["Mail team@ricks.example or @ricks.example", null],
  ["npm i @ricks/core @rickshaw", null],
])("the message %j asks ricks for %j", (message, task) => expect(ricksMention(message)).toBe(task))

const edit = (search, replace) => `<<<<<<< SEARCH\n${search}\n=======\n${replace}\n>>>>>>> REPLACE\n`
test.each([
  [edit("two", "2 $& $1") + edit("one", "1"), "1\n2 $& $1\nthree three"],
  [`\`\`\`\n${edit("one\ntwo", "both")}\`\`\``, "both\nthree three"],
  ["<<<<<<< SEARCH\none\n=======\n>>>>>>> REPLACE", "two\nthree three"],
  [edit("three", "3"), null],
  [edit("Two", "2"), null],
  [edit("one\ntwo", "x") + edit("two", "y"), null],
  [`${edit("one", "1")}<<<<<<< SEARCH\ntwo\n=======\ncut o`, null],
])("edits apply exactly or not at all: %j", (edits, plan) => {
  expect(readApproval(`REASON: Wrong.\n${edits}`, "normalized", "one\ntwo\nthree three")).toMatchObject({
    approved: false,
    plan,
  })
})
