import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { failing } from "../support/in-process.ts"
import { reviewedProject } from "../support/reviewing.ts"
import { write } from "../support/scratch.ts"
import { debater, isVerdict, planning } from "../support/scripts.ts"

/* One piece of work through several commands. */

const planFile = (t) => `${t.summary().folder}/final-plan.md`

test("a plan gets the debate's conclusion without the models' names, and a review gets none", async () => {
  const script = (call) => (isVerdict(call) ? "Use Redis, as scripted/alpha and Beta said." : debater()(call))
  const t = reviewedProject({ script, files: { "a.js": "" } })
  await t.typed("debate Which cache?")
  t.script = planning()
  expect((await t.typed("plan Go with that")).text).toContain("Saw: 1 earlier conclusion")
  expect(t.calls.at(-1).prompt).toMatch(
    /<earlier-conclusion.*Which cache\?\n\nUse Redis, as \[a model\] and \[a model\] said/s,
  )
  await t.typed("ask --no-chat Anything?")
  expect(t.calls.at(-1).prompt).not.toContain("Redis")

  write(t.root, { "a.js": "new\n" })
  t.script = () => "NONE FOUND"
  await t.typed("review")
  expect(t.calls.at(-1).prompt).not.toContain("Redis")
})

test("a failed command is sent until it has passed, and a long output keeps within the chat's budget", async () => {
  const ran = (command, shell, text) => ({ role: "tool", text, shell, call: { name: "bash", input: { command } } })
  const t = reviewedProject({ script: planning(), files: { "a.js": "" }, settings: { chat_tokens: 900 } })
  t.history = [
    ran("make", "failed", "MENDED"),
    ran("make", "passed", "fine"),
    ran("npm test", "failed", `${"noise\n".repeat(5000)}THE END`),
  ]
  await t.typed("ask Why?")
  const { commands } = t.run().input.chat
  expect([commands, commands[0].length < 1000]).toEqual([[expect.stringMatching(/^\$ npm test.*THE END/s)], true])
})

test("--revise has the judge rewrite the plan as the user left it, and the next revision builds on that", async () => {
  const t = reviewedProject({ script: planning(), files: { "a.js": "" } })
  await expect(t.moot("plan --revise Use Redis")).rejects.toThrow("no final plan")
  await t.moot("plan Add a cache")
  const first = planFile(t)
  write(t.root, { [first]: "MY EDIT\n" })
  t.script = () => "THE SECOND PLAN"
  t.calls.length = 0
  expect((await t.moot("plan --revise Use Redis")).text).toContain("THE SECOND PLAN")
  expect(t.calls).toMatchObject([{ seat: "judge", prompt: expect.stringMatching(/MY EDIT.*Add a cache.*Use Redis/s) }])
  expect([first, planFile(t)].map((path) => readFileSync(join(t.root, path), "utf8"))).toEqual([
    "MY EDIT\n",
    "THE SECOND PLAN\n",
  ])
  await t.moot("plan --revise And a limit")
  expect(t.calls[1].prompt).toMatch(/THE SECOND PLAN.*Add a cache.*And a limit/s)
})

test("a review after a plan says what was left out, which never bears on its verdict", async () => {
  const t = reviewedProject({ script: planning(), files: { "a.js": "" } })
  await t.moot("plan Add a cache")
  write(t.root, { [planFile(t)]: "THE PLAN\n" })
  const reviewWith = (report, flags = "--full") => {
    t.script = ({ phase }) => (phase === "plan" ? report : "NONE FOUND")
    write(t.root, { "a.js": "cache()\n" })
    t.calls.length = 0
    return t.moot(`review ${flags}`)
  }
  expect((await reviewWith("- No eviction in a.js")).text).toMatch(/Against the plan.*No eviction/s)
  expect(t.calls.find(({ phase }) => phase === "plan").prompt).toMatch(/THE PLAN.*cache\(\)/s)
  expect([(await reviewWith("", "")).exit, t.calls]).toEqual([0, []])
  expect((await reviewWith("UNRELATED")).text).not.toContain("Against the plan")
  expect([(await reviewWith(failing("auth"))).exit, t.summary().outcome]).toEqual([0, "approve"])
})

test("a run's title names its subject, and list takes a kind and a time", async () => {
  const t = reviewedProject({ script: debater(), files: { "queue.js": "" } })
  const { id } = await t.json("debate --option Kafka --option RabbitMQ Which of those two?")
  t.script = () => "NONE FOUND"
  await t.review({ "queue.js": "new\n" })
  const titles = async (line) => (await t.json(line)).map(({ title }) => title)
  const [review, debate] = ["Review the changes — queue.js", "Which of those two? — Kafka / RabbitMQ"]
  expect([await titles("list --since 1h"), await titles("list --kind review"), await titles("search queue")]).toEqual([
    [review, debate],
    [review],
    [review],
  ])
  expect((await t.json("list --kind debate --since 2020-02-29")).map((run) => run.id)).toEqual([id])
  expect((await t.moot("list --since 2999-01-01")).text).toBe("No run matches.\n")
  await expect(t.moot("list --since 2027-02-30")).rejects.toThrow("is neither")
})
