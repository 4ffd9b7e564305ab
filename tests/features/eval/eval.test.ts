import { expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { readMatch } from "../../../lib/features/eval/judge.ts"
import { findsMore, interval } from "../../../lib/features/eval/statistics.ts"
import { bugOf, history, plantedBugs, skilled } from "../../support/history.ts"
import { failing, inProcess } from "../../support/in-process.ts"
import { sandboxEnv } from "../../support/sandbox.ts"
import { scratch, write } from "../../support/scratch.ts"

const SKILLS = { alpha: () => true, beta: (bug) => bug > 2, gamma: (bug) => bug % 4 === 0, delta: () => false }
const PRICES = { alpha: 0.09, beta: 0.03, gamma: 0.01, delta: 0.001, lead: 0.002 }
const ids = (...names) => names.map((name) => `scripted/${name}`)
const isMatch = ({ prompt }) => prompt.includes("<fix>")

function project({
  bugs = 10,
  models = ["alpha", "beta", "gamma"],
  script = skilled(SKILLS, ["gamma"]),
  settings,
  env,
} = {}) {
  const priced = async (call) => {
    const reply = await script(call)
    const usage = { input: 100, cached: 0, output: 10, cost: PRICES[call.model], priced: true }
    return typeof reply === "string" ? { text: reply, usage } : reply
  }
  const root = history(scratch(), plantedBugs(bugs))
  return inProcess({ root, env, script: priced, settings: { models: ids(...models), ...settings } })
}

const rowOf = (json, ...names) => json.panels.find(({ models }) => models.join() === ids(...names).join())

test("it scores each model and panel, and ten cases do not unseat any", async () => {
  const s = project()
  const { text, exit, json } = await s.moot("eval --yes")
  expect(json().models).toMatchObject([
    { model: "scripted/alpha", found: 10, alike: ids("beta"), other_blocking: 0 },
    { model: "scripted/beta", found: 8, alike: ids("alpha") },
    { model: "scripted/gamma", found: 2, alike: [], other_blocking: 1 },
  ])
  expect([json().panels.length, json().best, json().recommended, exit]).toEqual([7, ids("alpha"), null, 0])
  expect(rowOf(json(), "beta", "gamma")).toMatchObject({ found: 8, found_by_two: 2, cost: expect.closeTo(0.04) })
  expect(text).toMatch(/^## Recommendation\n\nKeep your panel.*alpha, missed none.*about 30 cases would tell/s)
  expect(text).toContain("This sample cannot tell alpha from beta.")
  // A review with no finding needs no judge, and a panel needs no call at all.
  expect([s.calls.length, s.calls.filter(isMatch).length]).toEqual([58, 28])
})

test("6 of 10 bugs against a pair's 9 cannot tell, and --apply changes nothing", async () => {
  const script = skilled({ beta: (bug) => bug > 4, gamma: (bug) => bug > 1 && bug < 7 })
  const s = project({ models: ["beta", "gamma"], script })
  const { text, json } = await s.moot("eval --yes --apply")
  expect(json()).toMatchObject({ best: ids("beta", "gamma"), recommended: null, cases_needed: 15 })
  expect(text).toMatch(/cannot tell.*under 10% of the bugs.*beta, missed 3.*--cases 15.*was left as it is/s)
  expect([existsSync(join(s.root, ".opencode")), text.includes("(recommended)")]).toEqual([false, false])
})

test("one model is not recommended over models that were not scored", async () => {
  const { text, json } = await project({ bugs: 2 }).moot("eval --yes --apply --models alpha")
  expect([json().recommended, text]).toEqual([null, expect.stringMatching(/no other model.*was left as it is/s)])
})

test("five models are also scored all together, and only an export lists every panel", async () => {
  const s = project({ bugs: 1, models: Object.keys(PRICES), script: skilled({ ...SKILLS, lead: () => true }) })
  const { text, json } = await s.moot("eval --yes")
  expect(rowOf(json(), ...Object.keys(PRICES)).found).toBe(1)
  expect(text).toContain("All 26 panels, in the exports")
  expect((await s.moot("export --format html")).text).toContain("<summary>All 26 panels</summary>")
})

test("two models that find different bugs are seated together, and a fault that both raise counts once", async () => {
  const script = skilled({ beta: (bug) => bug % 2 === 0, gamma: (bug) => bug % 2 === 1 }, ["beta", "gamma"])
  const json = await project({ models: ["beta", "gamma"], script }).json("eval --yes")
  expect([json.recommended, rowOf(json, "beta", "gamma").other_blocking]).toEqual([ids("beta", "gamma"), 1])
})

test("without a yes it lists the cases and a price, and spends nothing", async () => {
  const s = project({ bugs: 12 })
  const { text, exit, json } = await s.typed("eval")
  expect(text).toMatch(/Add total 12.*Fix the overrun in total 12.*About \$[\d.]+ to \$[\d.]+.*--yes/s)
  expect([exit, json().cases.length, s.calls.length]).toEqual([2, 10, 0])
  expect([(await s.moot("eval --yes --dry-run")).exit, s.calls.length]).toEqual([undefined, 0])
  await expect(s.tool("moot", { action: "eval" })).rejects.toThrow("is unknown")
})

test("a reviewer gets what `review --commit` gives it, and nothing that came later", async () => {
  const looks = [
    ["moot_read", { path: "src/m3.js" }],
    ["moot_read", { path: "today.js" }],
    ["moot_grep", { pattern: "L.TER" }],
    ["moot_glob", { pattern: "**" }],
  ]
  const seen = []
  const script = async (call) => {
    for (const [tool, input] of call.reader ? looks : []) seen.push(await call.reader.call(tool, input))
    return skilled(SKILLS)(call)
  }
  const s = project({ bugs: 3, models: ["alpha"], script })
  write(s.root, { "today.js": "LATER\n", "src/REVIEW.md": "LATER\n" })
  s.history = [{ role: "user", text: "LATER: I fixed an overrun." }]
  const { cases } = (await s.typed("eval --cases 1 --yes")).json()
  const [review, match] = s.calls
  expect([review.system, review.prompt, ...seen].join("\n")).not.toContain("LATER")
  expect(review.system + review.prompt + seen[0]).toMatch(/instruction of then.*rule of then.*i <= list/s)
  expect(match.prompt).toMatch(/LATER: it read one past the end.*\+ {2}for \(let i = 0; i < list/s)
  expect([match.system + match.prompt, match.reader]).toEqual([expect.not.stringContaining("alpha"), null])

  await s.moot(`review --models alpha --commit ${cases[0].guilty}`)
  expect([s.calls[2].system, s.calls[2].prompt]).toEqual([review.system, review.prompt])
})

test("--prove scores each model with and without running code, in copies that hold nothing later", async () => {
  const seen = []
  const script = async (call) => {
    const command = "grep -rl L.TER .; git log --oneline | wc -l"
    const ran = await Promise.try(() => call.reader.call("moot_run", { command })).catch(() => null)
    if (ran) seen.push(ran)
    return skilled({ alpha: () => ran !== null })(call)
  }
  const s = project({ bugs: 3, models: ["alpha"], script, env: sandboxEnv() })
  write(s.root, { "today.js": "LATER\n" })
  expect(await s.json("eval --prove --yes")).toMatchObject({ models: [{ found: 0 }], with_prove: [{ found: 3 }] })
  expect(seen).toEqual(Array(3).fill("1\n[exit 0]"))
})

test("a failed or unreadable review is a failure and no miss, and its fallback does not answer for it", async () => {
  const script = (call) => {
    if (call.model === "delta" && bugOf(call) > 1) return bugOf(call) % 2 ? failing("overflow") : "Looks fine to me."
    return skilled({ ...SKILLS, delta: () => true })(call)
  }
  const models = ["scripted/alpha", { model: "scripted/delta", fallback: ids("beta") }]
  const s = project({ bugs: 5, script, settings: { models } })
  const { text, json } = await s.moot("eval --yes")
  expect(json().models.find(({ model }) => model === "scripted/delta")).toMatchObject({
    found: 1,
    scored: 1,
    failed: 4,
  })
  expect([json().recommended, s.calls.some(({ model }) => model === "beta")]).toEqual([null, false])
  expect(text).toMatch(/delta could be scored on fewer than 80%.*delta failed in 4 reviews/s)

  s.script = skilled({ ...SKILLS, delta: () => true })
  s.calls.length = 0
  await s.moot("eval --yes")
  expect(s.calls.map(({ model }) => model).sort()).toEqual([...Array(4).fill("delta"), ...Array(4).fill("lead")])
})

test("a judge's reply that is not in form scores nothing, and a judge that is down pauses the run", async () => {
  let ruling = "It is probably finding 1."
  const script = (call) => (isMatch(call) ? ruling : skilled(SKILLS)(call))
  const s = project({ bugs: 2, models: ["alpha"], script })
  const { json, exit } = await s.moot("eval --yes")
  expect([json().models[0].scored, json().recommended, exit]).toEqual([0, null, 3])

  ruling = failing("auth")
  expect((await s.json("eval --yes")).status).toBe("paused")
  ruling = "MATCH: 1"
  s.calls.length = 0
  expect([(await s.json("resume")).models[0].found, s.calls.every(isMatch)]).toEqual([2, true])
})

test("more cases, another model or another judge pay only for what is new", async () => {
  const s = project({ bugs: 4 })
  const asked = async (line) => {
    s.calls.length = 0
    const { models } = await s.json(line)
    const reviews = s.calls.filter((call) => !isMatch(call)).map((call) => `${call.model} ${bugOf(call)}`)
    return [reviews.sort(), s.calls.length - reviews.length, models[0].found, models[0].cost]
  }
  await asked("eval --yes --cases 2 --models alpha")
  expect(await asked("eval --yes --cases 3 --models alpha")).toEqual([["alpha 2"], 1, 3, expect.closeTo(0.09)])
  expect((await asked("eval --yes --cases 2 --models alpha,beta")).slice(0, 2)).toEqual([["beta 3", "beta 4"], 2])
  expect((await asked("eval --cases 2 --models beta")).slice(0, 3)).toEqual([[], 0, 2])
  s.settings.judge = "scripted/delta"
  expect((await asked("eval --yes --cases 2 --models beta")).slice(0, 3)).toEqual([[], 2, 2])
})

test("it pauses at the spending limit, applies nothing, and resumes without paying twice", async () => {
  const s = project({ bugs: 4, models: ["beta"], settings: { limits: { max_cost: 0.07, concurrency: 1 } } })
  const { text, json } = await s.moot("eval --yes --apply")
  expect([json().pause.reason, json().recommended, json().cost <= 0.07]).toEqual(["limit", null, true])
  expect(text).toContain("review.models was left as it is")
  s.settings.limits = {}
  expect([(await s.json("resume")).models[0].scored, s.calls.length]).toEqual([4, 6])
})

test("--apply writes the panel beside the user's comments, and a panel of one takes one seat", async () => {
  const script = skilled({ beta: (bug) => bug % 2 === 0, gamma: (bug) => bug % 2 === 1 })
  const s = project({ bugs: 6, models: ["beta", "gamma"], script })
  const file = ".opencode/moot.jsonc"
  write(s.root, { [file]: '{\n  // Ours.\n  "review": { "check": "lone" }\n}\n' })
  expect((await s.moot("eval --yes --apply")).text).toMatch(/loses over 10%.*is now scripted\/beta, scripted\/gamma/s)
  expect(readFileSync(join(s.root, file), "utf8")).toMatch(
    /\/\/ Ours\..*"lone".*"models": .*beta",\s*"scripted\/gamma"/s,
  )
  write(s.root, { [file]: '{ "review": { "models": ["scripted/beta"] } }' })
  expect((await s.json("review --dry-run")).seats.map(({ name }) => name)).toEqual(["beta", "judge"])
})

test("it replays and exports, and an imported one is not taken for paid work", async () => {
  const s = project({ bugs: 2 })
  await s.moot("eval --yes")
  expect((await s.moot("replay")).text).toContain("match: 1")
  const page = (await s.moot("export --format html")).text
  const links = [...page.matchAll(/href="#(case-[^"]+)"/g)].map(([, anchor]) => anchor)
  expect([links.length, links.filter((anchor) => !page.includes(`id="${anchor}"`))]).toEqual([8, []])
  expect(page.match(/<circle/g)).toHaveLength(7)
  await expect(s.moot("fork")).rejects.toThrow("pays only for what is new")

  const other = project({ bugs: 2 })
  write(other.root, { "run.jsonl": (await s.moot("export --format jsonl")).text })
  await other.moot("import run.jsonl")
  expect((await other.json("show")).models).toEqual(s.summary().models)
  await other.moot("eval --yes")
  expect(other.calls).toHaveLength(s.calls.length)
})

test.each([
  ["Reason.\nMATCH: 2", 2],
  ["### Match: **None**.", null],
  ["MATCH: 3", undefined],
  ["MATCH: 0", undefined],
  ["MATCH: 1 or 2", undefined],
  ["MATCH: 1\nOn second thoughts, no.", undefined],
  ["MATCH: none\nMATCH: 1", undefined],
])("the ruling %j on two findings reads as %p", (reply, finding) => {
  expect(readMatch(reply, 2)?.finding).toBe(finding)
})

test("intervals and differences follow the published tables", () => {
  expect(interval(8, 10)).toEqual([expect.closeTo(0.49, 2), expect.closeTo(0.943, 2)])
  expect(interval(0, 10)).toEqual([expect.closeTo(0, 5), expect.closeTo(0.278, 2)])
  const beats = (wins, losses) => {
    const own = [...Array(wins).fill(true), ...Array(losses).fill(false)]
    return findsMore([...own, true], [...own.map((found) => !found), null])
  }
  expect([beats(4, 0), beats(5, 0), beats(6, 1), beats(7, 1), beats(0, 0)]).toEqual([false, true, false, true, false])
})
