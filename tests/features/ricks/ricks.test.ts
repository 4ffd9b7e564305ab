import { expect, test } from "bun:test"
import { expectEveryCutResumes } from "../../support/cut.ts"
import { failing, inProcess } from "../../support/in-process.ts"
import { isRepair, reviewing } from "../../support/scripts.ts"

const models = ["alpha", "beta", "gamma", "delta"].map((name) => `scripted/${name}`)
const ricks = (script, settings = {}, count = 3) =>
  inProcess({ script, settings: { models: models.slice(0, count), ricks: settings } })
const asked = (t) => t.calls.map(({ seat }) => seat.replace("reviewer-", "")).join(" ")
const unless =
  (seat, reply, script = reviewing()) =>
  (call) =>
    call.seat === seat ? reply : script(call)

test("a revision passes on, and consensus is everyone's YES to one text that nobody saw twice", async () => {
  const t = ricks(reviewing({ "reviewer-2": "rollback" }))
  t.history = [{ role: "user", text: "We run on Postgres." }]
  const { text } = await t.tool("ricks", { task: "Plan it" })
  expect(asked(t)).toBe("drafter 1 2 3 1")
  expect(t.summary()).toMatchObject({
    outcome: "consensus",
    rounds: 2,
    verdict: "step 1\nrollback",
    provisional: false,
  })
  expect(t.calls.map(({ prompt }) => prompt.includes("We run on Postgres."))).toEqual([
    true,
    false,
    false,
    false,
    false,
  ])
  expect([t.calls[0].model, t.calls[0].reader]).toEqual(["lead", expect.any(Object)])
  expect(t.calls[3].prompt).toContain("<fixed-earlier>\nIt lacks rollback.")
  expect(text).toMatch(
    /## Final answer.*and why.*It lacks rollback.*reviewer-2 \| scripted\/beta \| 0 \| 1 \| 0.*## Timeline.*revision/s,
  )
  expect((await t.moot("export")).text).toContain("```diff\n@@ -1,1 +1,2 @@\n step 1\n+rollback\n```")
})

test("in parallel a lone revision becomes the plan, and several are merged by the drafter", async () => {
  const lone = ricks(reviewing({ "reviewer-2": "rollback" }), { order: "parallel" })
  expect((await lone.json("ricks Plan it")).verdict).toBe("step 1\nrollback")
  expect(asked(lone)).toBe("drafter 1 2 3 1 3")
  const several = ricks(reviewing({ "reviewer-1": "a lock", "reviewer-3": "a test" }), { order: "parallel" })
  expect((await several.json("ricks Plan it")).verdict).toBe("step 1\na lock\na test")
  expect(asked(several)).toBe("drafter 1 2 3 drafter 1 2 3")
})

test("a yes that demands a change goes to the drafter, and is no approval", async () => {
  const script = (call) =>
    call.seat === "reviewer-1" && !call.prompt.includes("step 1\nrollback")
      ? isRepair(call)
        ? "REASON: It lacks a rollback."
        : "YES, but add a rollback."
      : reviewing({ other: "rollback" })(call)
  const t = ricks(script, {}, 1)
  expect((await t.json("ricks Plan it")).verdict).toBe("step 1\nrollback")
  expect(asked(t)).toBe("drafter 1 1 drafter 1")
})

test.each([
  ["fails", failing("auth")],
  ["is cut off in its plan", { ...failing("truncated"), text: "REASON: x\nPLAN:\nhalf" }],
  ["cannot be read", "Hmm."],
])("a reviewer that %s is dropped while most remain, and otherwise the run pauses", async (_, reply) => {
  const most = ricks(unless("reviewer-2", reply))
  expect((await most.moot("ricks Plan it")).text).toContain("reviewer-2 (scripted/beta) was dropped")
  expect(most.summary()).toMatchObject({ outcome: "consensus", provisional: true, verdict: "step 1" })

  const half = ricks(unless("reviewer-2", reply), {}, 2)
  expect(await half.json("ricks Plan it")).toMatchObject({ status: "paused", outcome: null })
  half.script = reviewing()
  // The first reply that was cut off stays a failed turn.
  expect(await half.json("resume")).toMatchObject({
    outcome: "consensus",
    provisional: reply.failure?.kind === "truncated",
  })
})

test.each([1, 2, 3])(
  "of %d reviewers, one whose revision is cut off gives its reason alone, and is not dropped",
  async (count) => {
    const objector = ({ prompt, key }) =>
      prompt.includes("step 1\nrollback")
        ? "YES"
        : key.startsWith("brief/")
          ? "REASON: No rollback."
          : failing("truncated")
    const t = ricks(
      (call) => (call.seat === "reviewer-1" ? objector(call) : reviewing({ other: "rollback" })(call)),
      {},
      count,
    )
    expect(await t.json("ricks Plan it")).toMatchObject({
      outcome: "consensus",
      verdict: "step 1\nrollback",
      reviewers: { 0: { approvals: 1 } },
    })
  },
)

test("a plan that returns to an earlier text stops as a split, and a note reopens it", async () => {
  const t = ricks((call) =>
    call.seat === "drafter"
      ? "tabs"
      : call.prompt.includes("<note")
        ? "YES"
        : `REASON: taste\nPLAN:\n${call.seat === "reviewer-1" ? "spaces" : "tabs"}`,
  )
  expect(await t.json("ricks Indent?")).toMatchObject({ outcome: "split", stop: "cycle", rounds: 1 })
  expect(await t.json('fork --note "Spaces"')).toMatchObject({ outcome: "consensus", verdict: "spaces" })
})

test("at max_rounds the user gets the latest plan, the open objections and a command that continues it", async () => {
  const t = ricks(reviewing({ "reviewer-3": "rollback" }), { max_rounds: 1 })
  const { text } = await t.moot("ricks Plan it")
  expect(text).toMatch(/## Latest plan\n\nstep 1\nrollback.*## Open objections.*It lacks rollback/s)
  t.calls.length = 0
  expect((await t.json(/`\/moot (fork .*?)`/.exec(text)[1])).outcome).toBe("consensus")
  expect(asked(t)).toBe("1 2")
})

test("strategy, hide_rounds, timeout_ms and models each change the run", async () => {
  const exact = ricks(
    (call) => (call.seat === "drafter" || isRepair(call) ? reviewing()(call) : "**Yes**"),
    { strategy: "exact" },
    1,
  )
  await exact.moot("ricks Plan it")
  expect(exact.calls.filter(isRepair)).toHaveLength(1)

  const json = ricks(unless("reviewer-1", '{"approve": true}'), {
    strategy: "json",
    hide_rounds: true,
    models: ["scripted/delta"],
  })
  expect((await json.moot("ricks Plan it")).text).not.toContain("## Timeline")
  expect((await json.moot("show")).text).toContain("## Timeline")
  expect(json.calls.slice(1)).toMatchObject([{ model: "delta", prompt: expect.stringContaining('{"approve": true}') }])

  const slow = ricks(unless("reviewer-1", new Promise(() => {})), { timeout_ms: 5 })
  expect((await slow.moot("ricks Plan it")).text).toContain("timeout")
  await expect(ricks(reviewing(), { models: [] }).moot("ricks Plan it")).rejects.toThrow(/No reviewer is selected/)
})

test.each(["sequential", "parallel"])("a %s run, cut after any event, resumes to the same result", async (order) => {
  const t = ricks(
    unless("reviewer-4", "Hmm.", reviewing({ "reviewer-1": "a lock", "reviewer-3": "a test" })),
    { order },
    4,
  )
  await t.moot("ricks Plan it")
  await expectEveryCutResumes(t)
})

test.each([
  ["REASON: Vague.\n<<<<<<< SEARCH\nstep 1\n=======\nstep one\n>>>>>>> REPLACE", "step one", "drafter 1 1 2 3"],
  ["YES", "redrafted", "drafter 1 1 drafter 2 3 1"],
])("edits that do not fit go back to their reviewer, and its objection stands: %j", async (second, verdict, order) => {
  const t = ricks(({ phase, key }) => {
    if (phase === "repair") return second
    if (phase !== "review") return phase === "draft" ? "step 1" : "redrafted"
    return key === "review/1.1/reviewer-1"
      ? "REASON: Vague.\n<<<<<<< SEARCH\nstep 9\n=======\nx\n>>>>>>> REPLACE"
      : "YES"
  })
  expect([(await t.json("ricks Plan it")).verdict, asked(t)]).toEqual([verdict, order])
})
