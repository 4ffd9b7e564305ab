import { expect, test } from "bun:test"
import { readApproval } from "../../lib/rules/approval.ts"
import { ricksMention } from "../../lib/rules/mention.ts"
import { cases } from "../support/cases.ts"

function read(reply, strategy = "normalized") {
  const reading = readApproval(reply, strategy, "1. The plan.")
  return reading ? (reading.approved ? "approve" : "revise") : "unclear"
}

test("every labelled case reads right", () => {
  const wrong = cases("approvals").filter(({ content, expected }) => read(content) !== expected)
  expect(wrong).toEqual([])
})

test.each([
  "yes",
  "`YES`",
  "✅ YES",
  "Answer: yes",
  "LGTM",
  "Yes, the plan is sound.",
  "YES - no changes needed",
  "I checked each step against the schema.\n\nYES",
  "YES\n\nNothing is missing.",
  "YES\nPLAN: unchanged",
  "YES\n\nPLAN: No changes are needed.",
  "## Plan\nThe plan is sound. No blocking faults.\n\nYES",
  "YES\nPLAN:\n1.  The plan.",
  '{"verdict": "YES"}',
  "YES。无需修改。",
])("%j approves", (reply) => expect(read(reply)).toBe("approve"))

test.each([
  "YES. However, step 4 needs a lock.",
  "YES\n\nAdd a rollback first.",
  "Yes, provided that the backup is tested.",
  "YES (after fixing the typo in the DROP statement)",
  "Yes, once the index exists.",
  "YES if you swap 2 and 3",
  "YES with one caveat: the TTL.",
  "YES. Make sure that the key is rotated.",
  "The rollback is missing.\n\nYES",
  "Yes, the plan is not safe.",
  "Yesterday's plan was better.",
  "The other reviewer said YES.",
  "Is it a YES?",
  "YES. There is no lock on the table.",
  "YES. Nothing handles a partial upload.",
  "YES\nREASON: Step 1 drops the table before the backup, which loses data.",
  "Yes, the plan is unsafe: step 2 drops the table.",
  "**Blocking faults:**\nYes.\nStep 2 drops the table before the backup.",
  "YES\nNO",
  "YES，但需要补充监控。",
  '{"approve": true, "reason": "But add a rollback."}',
  '{"approve": tr',
  "Error: the request timed out",
])("%j never approves", (reply) => expect(read(reply)).not.toBe("approve"))

test("a no is an objection, doubtful praise is asked about, and the plan begins at its own label", () => {
  expect(
    ["NO", "NO - step 1 drops the table.", "YES\nIt handles missing rows correctly."].map((reply) => read(reply)),
  ).toEqual(["revise", "revise", "unclear"])
  expect(
    readApproval("REASON: A fault remains in the revised plan: the order.\nPLAN:\n1. Back up.", "normalized").plan,
  ).toBe("1. Back up.")
})

test("exact takes only a bare YES, and json only an object", () => {
  const replies = ["YES\n", "**Yes.**", 'Here: {"approve": true}', "REASON: x\nPLAN: y"]
  expect(replies.map((reply) => read(reply, "exact"))).toEqual(["approve", "unclear", "unclear", "revise"])
  expect(replies.map((reply) => read(reply, "json"))).toEqual(["unclear", "unclear", "approve", "revise"])
})

test.each([
  "1. New step.\n2. The rest is unchanged.",
  "1. New step.\n[unchanged]",
  "1. Run:\n```sh\nmake",
  "1. First we...",
  "Same as above, with step 2 moved.",
])("the partial plan %j is an objection, and replaces nothing", (plan) =>
  expect(readApproval(`REASON: x\nPLAN:\n${plan}`, "normalized")).toMatchObject({ approved: false, plan: null }),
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
