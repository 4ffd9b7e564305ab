import { expect, test } from "bun:test"
import { tokensOf } from "../../../lib/base/tokens.ts"
import { toolMessage } from "../../../lib/inputs/conversation.ts"
import { expectEveryCutResumes } from "../../support/cut.ts"
import { failing, inProcess } from "../../support/in-process.ts"
import { commitAll } from "../../support/scratch.ts"

const advising = (more = {}) => inProcess({ script: () => "Invert the dependency.", ...more })
const ask = (t) => t.tool("advisor", { question: "Who validates?", blocker: "A cycle", attempted: "Helpers" })

test("the advisor sees the conversation, may read the project, and answers briefly", async () => {
  const t = advising({ settings: { advisor: { model: "scripted/beta" } } })
  t.history = [{ role: "user", text: "Split the module." }]
  expect((await ask(t)).text).toBe(`Invert the dependency.\n\nAdvice from scripted/beta, run ${t.run().id}.\n`)
  expect(t.calls[0]).toMatchObject({
    reader: expect.any(Object),
    prompt: expect.stringMatching(/Blocker: A cycle.*Who validates.*\[user\] Split the module/s),
  })
  await expectEveryCutResumes(t)
})

test("a long history keeps the task and the latest work, within the advisor's window", async () => {
  const t = advising({ settings: { advisor: { model: "scripted/small" } } })
  const work = Array.from({ length: 2000 }, (_, index) => ({ role: "tool", text: `step ${index} ${"x".repeat(200)}` }))
  t.history = [
    { role: "user", text: "THE TASK" },
    ...work.slice(0, 900),
    { role: "user", text: "THE CORRECTION" },
    ...work.slice(900),
  ]
  await ask(t)
  expect(t.calls[0].prompt).toMatch(/THE TASK\s+\[earlier messages left out\]\s+\[user\] THE CORRECTION.*step 1999 /s)
  expect(tokensOf(t.calls[0].prompt)).toBeLessThan(4000)
})

test("max_calls is per chat, holds under parallel calls and after a restart, and is not spent by a failure", async () => {
  const t = advising({ script: () => failing() })
  expect((await ask(t)).text).toContain("## Paused")
  t.script = () => "Advice."
  const outcomes = await Promise.allSettled([ask(t), ask(t), ask(t)])
  expect(outcomes.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected", "rejected"])

  const restarted = advising({ root: t.root })
  await expect(ask(restarted)).rejects.toThrow(/has used its 1 advisor call/)
  restarted.host.chat = "another"
  expect((await ask(restarted)).text).toContain("Invert")
})

test("the environment goes over the files", async () => {
  const files = { ".opencode/moot.json": { advisor: { model: "scripted/beta", system: "File", max_calls: 1 } } }
  const t = advising({
    files,
    env: {
      ADVISOR_MODEL: "scripted/gamma",
      ADVISOR_SYSTEM: "Be stern.",
      ADVISOR_MAX_CALLS: "0",
      ADVISOR_DEBUG: "true",
    },
  })
  await ask(t)
  expect((await ask(t)).text).toContain("## Timeline")
  expect(t.calls[1]).toMatchObject({ model: "gamma", system: "Be stern." })
  await expect(ask(advising({ env: { ADVISOR_MAX_CALLS: "many" } }))).rejects.toThrow(/ADVISOR_MAX_CALLS.*whole number/)
})

test("the advisor gets no output of a file that seats may not read, however the chat came by it", async () => {
  const files = {
    ".gitignore": "conf/\n",
    "conf/db.yaml": "region: HIDDEN-1\n",
    ".env": "PLAIN=HIDDEN-2\n",
    "a.txt": "OPEN-1",
  }
  const t = advising({ files })
  commitAll(t.root)
  t.history = [
    ["read", { filePath: `${t.root}/conf/db.yaml` }, "1: HIDDEN as it was earlier"],
    ["edit", { filePath: ".env", oldString: "HIDDEN-0", newString: "HIDDEN-2" }, "Edited."],
    ["bash", { command: "base64 <./conf/db.yaml" }, "HIDDEN in another form"],
    ["bash", { command: "cat .e* c*/*; echo OPEN-2" }, "PLAIN=HIDDEN-2\nregion: HIDDEN-1\nOPEN-2"],
    ["grep", { pattern: "-" }, `${t.root}/conf/db.yaml:\n  Line 1: HIDDEN, cut\n\n${t.root}/a.txt:\n  Line 1: OPEN-1`],
    ["bash", { command: "/bin/sh -c 'npm test' 2>/dev/null" }, "OPEN-3 failed"],
  ].flatMap((call) => toolMessage(...call))
  await ask(t)
  expect(t.calls[0].prompt).not.toContain("HIDDEN")
  expect(t.calls[0].prompt).toMatch(/\nOPEN-2.*Line 1: OPEN-1.*OPEN-3 failed/s)
})

test("a fork from a shell does not use up the chat's calls", async () => {
  const t = advising({ settings: { advisor: { max_calls: 2 } } })
  await ask(t)
  t.host.chat = null
  await t.moot("fork")
  t.host.chat = "chat"
  expect((await ask(t)).text).toContain("Invert")
})
