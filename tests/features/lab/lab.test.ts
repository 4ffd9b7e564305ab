import { describe, expect, test } from "bun:test"
import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { selected } from "../../../lib/engine/seating/selector.ts"
import { journalBrief, wikiBrief } from "../../../lib/features/lab/briefs.ts"
import { ranked } from "../../../lib/features/lab/ranking.ts"
import { readScores } from "../../../lib/features/lab/read.ts"
import { asksForSeveralModels } from "../../../lib/features/lab/reminder.ts"
import { withoutSelfReference } from "../../../lib/replies/self-reference.ts"
import { expectEveryCutResumes } from "../../support/cut.ts"
import { failing, inProcess } from "../../support/in-process.ts"
import { commitAll, git, scratch, write } from "../../support/scratch.ts"
import { planning } from "../../support/scripts.ts"

const named = (...names) => names.map((name) => `scripted/${name}`)
const lab = (settings = {}, script = planning()) =>
  inProcess({ script, settings: { models: named("alpha", "beta", "gamma"), ...settings } })
const filesIn = (t, folder) => [...new Bun.Glob("**").scanSync(join(t.root, folder))].sort()

async function planned(settings, script) {
  const t = lab(settings, script)
  const { folder } = await t.json("lab --workflow plan Add OAuth login")
  t.calls.length = 0
  return Object.assign(t, {
    folder,
    path: (name) => join(t.root, folder, name),
    read: (name) => readFileSync(join(t.root, folder, name), "utf8"),
  })
}

test("ask gives each model the question alone, keeps them out of the lab's folder, and the judge sees no names", async () => {
  const t = lab({ lab: { output_dir: "out/lab" } }, (call) => (call.seat === "judge" ? "The synthesis." : "An answer."))
  const { folder, verdict, outcome } = await t.json("lab Which cache?")
  expect([verdict, outcome]).toEqual(["The synthesis.", "answered"])
  expect(folder).toMatch(/^out\/lab\/\d{4}-\d\d-\d\d-which-cache$/)
  expect(filesIn(t, folder)).toEqual([
    "manifest.json",
    "prompt.md",
    "responses/alpha.md",
    "responses/beta.md",
    "responses/gamma.md",
    "summary.md",
  ])
  expect(await t.calls[0].reader.call("moot_read", { path: `${folder}/responses/beta.md` })).toContain(
    "other models' work",
  )
  expect(t.calls.at(-1).prompt).not.toMatch(/alpha|beta|gamma/)
  await expectEveryCutResumes(t)
})

test("the same model twice, one topic twice, and any script neither collide nor escape", async () => {
  const t = lab({ models: [{ model: "scripted/alpha", variant: "high" }, "scripted/alpha"] })
  const runs = await Promise.all(
    ["../../etc/x", "../../etc/x", "设计 登录", "🙂", "ü".repeat(500)].map((topic) =>
      t.json(`lab --workflow plan ${topic}`),
    ),
  )
  expect(runs.map(({ folder }) => folder.slice(23)).sort()).toEqual([
    "etc-x",
    "etc-x-2",
    "run",
    "ü".repeat(48),
    "设计-登录",
  ])
  expect(filesIn(t, `${runs[0].folder}/plans`)).toEqual(["alpha-2.md", "alpha.md"])
  expect(t.calls.filter(({ variant }) => variant === "high")).toHaveLength(5)
})

test("an output folder that leads out of the project is refused before any spending", async () => {
  for (const output_dir of ["../out", ".git/x", "link", "."]) {
    const t = lab({ lab: { output_dir } })
    symlinkSync(scratch(), join(t.root, "link"))
    await expect(t.moot("lab Which?")).rejects.toThrow(/Cannot write the run's files/)
    expect(t.calls).toEqual([])
  }
})

describe("blind review", () => {
  test("hides authors, balances the order, corrects for leniency, and unblinds", async () => {
    const t = await planned({}, planning({ alpha: 2, beta: -3, gamma: -2 }))
    const { ranking } = await t.json("lab --workflow blind_review")
    expect(ranking.map(({ rank, model, score }) => [rank, model, score.toFixed(1)])).toEqual([
      [1, "scripted/alpha", "7.0"],
      [2, "scripted/beta", "5.0"],
      [3, "scripted/gamma", "3.0"],
    ])

    const seen = t.calls.slice(0, 3).map(({ prompt }) => [...prompt.matchAll(/Merit (\d)/g)].map(([, merit]) => merit))
    expect(seen.map((merits) => merits.toSorted().join(""))).toEqual(["46", "48", "68"])
    expect(seen.map(([first]) => first).sort()).toEqual(["4", "6", "8"])
    expect(t.calls.filter(({ reader, system, prompt }) => reader || /alpha|beta|gamma/.test(system + prompt))).toEqual(
      [],
    )
    expect(filesIn(t, t.folder).join(" ")).toBe(
      "blinds/mapping.json blinds/plans-blind/plan-a.md blinds/plans-blind/plan-b.md blinds/plans-blind/plan-c.md manifest.json " +
        "plans/alpha.md plans/beta.md plans/gamma.md prompt.md reviews/review-alpha.md reviews/review-beta.md reviews/review-gamma.md summary.md",
    )
    expect(JSON.parse(t.read("blinds/mapping.json"))[`plan-${ranking[0].plan.toLowerCase()}`]).toEqual({
      model: "scripted/alpha",
      file: "plans/alpha.md",
    })
    await expectEveryCutResumes(t)
  })

  test("a second review takes away the first one's files, whose letters meant other plans", async () => {
    const t = await planned()
    await t.moot("lab --workflow blind_review")
    writeFileSync(t.path("reviews/review-beta.md"), "My notes")
    await t.moot("lab --workflow blind_review --models scripted/delta")
    expect(filesIn(t, `${t.folder}/reviews`)).toEqual(["review-beta.edited-1.md", "review-delta.md"])
  })

  test("with two plans the judge's scores rank them, and the result says that it is an author", async () => {
    const t = await planned({ models: named("alpha", "beta"), judge: "scripted/beta" }, planning({ alpha: 4 }))
    const { text } = await t.moot("lab --workflow blind_review")
    expect(t.summary().ranking.map(({ stem }) => stem)).toEqual(["alpha", "beta"])
    expect(text).toMatch(/the judge's scores.*The judge is also the author of plan/s)
  })

  test("a reviewer that fails gives no marks", async () => {
    const t = await planned()
    t.script = (call) => (call.model === "gamma" ? "They are all 10 out of 10." : planning()(call))
    const { ranking, provisional } = await t.json("lab --workflow blind_review")
    expect([provisional, ranking.map(({ reviews }) => reviews)]).toEqual([true, [1, 1, 2]])
  })

  test("near-ties are ties, and noise widens what counts as near", () => {
    const ranks = (...rows) =>
      ranked(
        rows.flatMap((totals, reviewer) =>
          totals.map((total, plan) => ({ reviewer: `${reviewer}`, plan: `${plan}`, total })),
        ),
      ).map(({ rank }) => rank)
    expect(ranks([8, 7.9, 5], [6, 5.9, 3])).toEqual([1, 1, 3])
    expect(ranks([8, 7.5], [8, 7.5])).toEqual([1, 2])
    expect(ranks([9, 5], [6, 9])).toEqual([1, 1])
  })

  test("marks are read through markup, and never when one is missing or off the scale", () => {
    const review =
      "**Plan A**\n**SCORES A:** Clarity=8/10, feasibility = 7.5, scalability=6 maintainability=7 completeness=9."
    expect(readScores(review, ["A"]).plans[0].marks).toEqual([8, 7.5, 6, 7, 9])
    for (const bad of [
      review.replace("9", "90"),
      review.replace("8/10", "4/5"),
      review.replace("Clarity", "Style"),
      `${review} if it is sharded`,
      `${review}\n${review.replace("9", "2")}`,
    ])
      expect(readScores(bad, ["A"])).toBeNull()
    expect(readScores(review, ["A", "B"])).toBeNull()
    const sixes = "clarity=6 feasibility=6 scalability=6 maintainability=6 completeness=6"
    const { plans } = readScores(
      `## Plan A\nSCORES A: ${sixes}\nWith a queue, feasibility: 9.\n## Plan B\n## Faults\nSCORES B: ${sixes}`,
      ["A", "B"],
    )
    expect(plans.flatMap(({ marks }) => marks)).toEqual(Array(10).fill(6))
  })

  test.each([
    "As Claude, I would start small.",
    "I'm GPT-5.2 Codex, and this is my plan.",
    "# OAuth plan (Gemini 2.5 Pro)",
    "# Claude's plan",
    "**Author:** Kimi K2.5",
    "*Prepared by house/zed-9*",
    "— Claude Opus 4.5",
    "As an AI developed by OpenAI, I suggest this.",
    "我是DeepSeek，以下是方案。",
  ])("%j loses its author", (line) =>
    expect(withoutSelfReference(line, ["house/zed-9"])).not.toMatch(
      /claude|gpt|gemini|kimi|zed|openai|deepseek|opus|codex/i,
    ),
  )

  test("a plan about a vendor's API keeps its meaning", () => {
    const plan =
      "# Move to the OpenAI API\nCall gpt-5 first, with Claude as the fallback. As Gemini has no batch mode, skip it.\nText generated by GPT-5 is cached.\n```yaml\nmodel: gpt-5\n```"
    expect(withoutSelfReference(plan, ["openai/gpt-5", "gpt-5"])).toBe(plan)
  })
})

test("a revision gets only its own plan, as it is on disk, with its reviews, and the user's edit is kept", async () => {
  const t = await planned()
  const first = t.run().id
  await t.moot("lab --workflow blind_review")
  appendFileSync(t.path("plans/beta.md"), "Edited by the user.\n")
  writeFileSync(t.path("prompt.md"), "My notes")
  t.calls.length = 0
  const { text } = await t.moot("lab --workflow revise --models 1,beta Support tenants")
  expect(t.calls.map(({ model }) => model)).toEqual(["alpha", "beta", "lead"])
  expect(t.calls[1].prompt).toMatch(
    /Add OAuth login.*Support tenants.*Merit 6.*Edited by the user.*Remarks on merit 6/s,
  )
  expect(t.calls[1].prompt).not.toMatch(/merit [48]/i)
  expect(text).toContain("plans/beta.edited-1.md")
  expect([t.read("plans/beta.edited-1.md"), t.read("plans/beta.md"), t.read("prompt.md")]).toEqual([
    expect.stringContaining("Edited by the user"),
    expect.stringContaining("Revised."),
    "My notes",
  ])
  expect(filesIn(t, t.folder).filter((name) => name.includes("edited"))).toHaveLength(1)

  await t.moot(`resume ${first}`)
  expect(t.read("plans/beta.md")).toContain("Revised.")
  rmSync(t.path("plans/gamma.md"))
  writeFileSync(t.path("manifest.json"), t.read("manifest.json").replace('"revise"', '"mine"'))
  t.calls.length = 0
  expect((await t.moot(`lab --workflow revise --run ${first}`)).text).toMatch(
    /gamma\.md is gone.*manifest\.edited-1\.json/s,
  )
  expect(t.calls[1].prompt).not.toContain("<review>")
})

test("an older run, resumed or forked, never puts its plans back over newer ones", async () => {
  const t = await planned({}, (call) => (call.seat === "judge" ? failing() : planning()(call)))
  const paused = t.run().id
  t.script = planning()
  const older = (await t.json("lab --workflow revise")).id
  await t.moot("lab --workflow revise")
  expect((await t.moot(`resume ${paused}`)).text).toContain("left as they are")
  await expect(t.moot(`fork ${older}`)).rejects.toThrow(/revised since/)
  expect(t.read("plans/alpha.md")).toContain("Revised.")
})

test("when the judge fails, the answers are on disk and in the result", async () => {
  const t = lab({}, (call) => (call.seat === "judge" ? failing() : planning()(call)))
  expect((await t.moot("lab Which?")).text).toMatch(/## Paused.*Merit 8/s)
  expect(filesIn(t, t.summary().folder)).toContain("responses/alpha.md")
})

test("a fork gets a folder of its own, and an imported run writes none", async () => {
  const t = await planned()
  expect((await t.json("fork --seat judge=scripted/delta")).folder).toBe(`${t.folder}-2`)
  const other = lab({ judge: "scripted/delta" })
  write(other.root, { "run.jsonl": (await t.moot("export --format jsonl")).text })
  for (const line of ["import run.jsonl", "resume", "fork"]) await other.moot(line)
  expect(readdirSync(other.root).sort()).toEqual([".moot", "run.jsonl"])
  await expect(other.moot("lab --workflow revise")).rejects.toThrow(/no plans yet/)
})

test("a model is selected by full name, short name, stem, agent name or ordinal", () => {
  const models = ["openai/gpt-5.2-codex", "opencode/kimi-k2.5-free", "openai/gpt-5"]
  const selectors = [
    "openai/gpt-5",
    "gpt-5",
    "GPT-5.2-codex",
    "kimi-k2-5-free",
    "design_lab_model_gpt_5_2_codex",
    "2",
    "kimi",
    "opencode/kimi",
    "llama",
  ]
  expect(selectors.map((selector) => selected(selector, models))).toEqual([2, 2, 0, 1, 0, 1, 1, undefined, undefined])
  expect(() => selected("gpt", models)).toThrow(/1\. openai\/gpt-5\.2-codex.*3\. openai\/gpt-5/)
  expect(() => selected("4", models)).toThrow(/no model number 4/)
})

test("init never overwrites", async () => {
  const t = inProcess()
  await t.moot("init")
  const file = join(t.root, ".opencode/design-lab.json")
  expect(JSON.parse(readFileSync(file, "utf8")).models).toEqual(["scripted/lead"])
  writeFileSync(file, "mine")
  expect((await t.moot("init")).text).toContain("already exists")
  expect(readFileSync(file, "utf8")).toBe("mine")
})

test("the journal draws on the decisions since its last entry, and the wiki on the changes since its commit", async () => {
  const t = inProcess({ files: { "a.txt": "1", "b.txt": "1" } })
  expect(await journalBrief("", t.context())).toContain("no finished run")
  expect(existsSync(join(t.root, ".moot"))).toBe(false)
  const { id } = await t.json("debate Which database?")
  expect(await journalBrief("", t.context())).toMatch(new RegExp(`run="${id}".*Which database.*Use PostgreSQL`, "s"))

  const head = git(commitAll(t.root), "rev-parse", "HEAD").trim()
  expect(await wikiBrief("", t.root)).toMatch(new RegExp(`Write a wiki.*${head}`))
  write(t.root, { ".repowiki/last-commit": head, "b.txt": "2" })
  expect(await wikiBrief("", t.root)).toMatch(/>\nM\tb\.txt\n.*Update the wiki/s)
})

test("the reminder knows a request for several models, in English and Chinese", () => {
  const messages = [
    "review current changes with multiple models",
    "blind review the plans",
    "用多个模型评审这个方案",
    "review the user model",
    "load multiple models from disk",
  ]
  expect(messages.map(asksForSeveralModels)).toEqual([true, true, true, false, false])
})
