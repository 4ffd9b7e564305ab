import { expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expectEveryCutResumes } from "../../support/cut.ts"
import { inProcess } from "../../support/in-process.ts"
import { commitAll, git, scratch } from "../../support/scratch.ts"
import { planning } from "../../support/scripts.ts"

const MODELS = { models: ["alpha", "beta", "gamma"].map((name) => `scripted/${name}`) }

test("`plan` plans, reviews blind and combines in one run, and no later step overwrites its plan", async () => {
  const t = inProcess({ script: planning(), settings: MODELS })
  const { folder, ranking, verdict } = await t.json("plan Add OAuth")
  expect(t.calls.map(({ phase }) => phase).join()).toBe("plan,plan,plan,scoring,scoring,scoring,synthesis")
  expect(t.calls.slice(3).filter(({ prompt }) => /alpha|beta|gamma/.test(prompt))).toEqual([])
  expect([ranking.map(({ stem }) => stem), verdict]).toEqual([["alpha", "beta", "gamma"], "The synthesis."])
  await expectEveryCutResumes(t)

  const final = join(t.root, folder, "final-plan.md")
  t.script = (call) => (call.phase === "synthesis" ? "Another." : planning()(call))
  await t.moot("lab --workflow revise")
  expect(t.calls.at(-2).prompt).toContain("Remarks on merit")
  await t.moot("lab --workflow blind_review")
  await t.moot(`fork ${(await t.json("list")).at(-1).id}`)
  expect(readFileSync(final, "utf8")).toBe("The synthesis.\n")
})

test("git stages nothing of a run's folder", async () => {
  const t = inProcess({ root: commitAll(scratch()), script: planning(), settings: MODELS })
  const { folder } = await t.json("plan Add OAuth")
  git(t.root, "add", "-A")
  expect([existsSync(join(t.root, folder, "final-plan.md")), git(t.root, "status", "--short")]).toEqual([true, ""])
})

test("the judge can tell one reviewer's two orders from two reviewers", async () => {
  const t = inProcess({ script: planning(), settings: { models: MODELS.models.slice(0, 2) } })
  await t.moot("plan Add OAuth")
  const reviews = [...t.calls.at(-1).prompt.matchAll(/<review of="A" (.*)>/g)].map(([, by]) => by)
  expect(reviews).toEqual([
    expect.stringMatching(/^by="Reviewer [12]"$/),
    'by="Reviewer 3" order="1 of 2"',
    'by="Reviewer 3" order="2 of 2"',
  ])
})

test("a blind review gets the chat from before the plans were written", async () => {
  const t = Object.assign(inProcess({ script: planning(), settings: MODELS }), {
    history: [{ role: "user", text: "We have no DBA." }],
  })
  await t.typed("lab --workflow plan Add OAuth")
  t.history.push({ role: "assistant", text: "The plan with Merit 8 is by alpha." })
  await t.typed("lab --workflow blind_review")
  expect([t.calls.at(-2).prompt.includes("no DBA"), t.calls.at(-2).prompt.includes("by alpha")]).toEqual([true, false])
})
