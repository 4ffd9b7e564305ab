import { describe, expect, test } from "bun:test"
import { readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import sarifSchema from "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"
import Ajv from "ajv-draft-04"
import addFormats from "ajv-formats"
import { runLine } from "../../../lib/commands/dispatch.ts"
import { expectEveryCutResumes } from "../../support/cut.ts"
import { failing, inProcess } from "../../support/in-process.ts"
import { commitAll, git, scratch, write } from "../../support/scratch.ts"
import { codeReviewing, finding } from "../../support/scripts.ts"

const models = ["scripted/alpha", "scripted/beta"]
const LOOP = "  for (let i = 0; i <= list.length; i++) total += list[i]"
const source = (loop = LOOP, head = "") => `${head}function sum(list) {\n  let total = 0\n${loop}\n  return total\n}\n`
const FIXED = source(LOOP.replace("<=", "<"))
const filler = (count) =>
  Array.from({ length: count }, (_, index) => `export const value${index} = compute(${index})\n`).join("")
const bytes = (calls) => calls.reduce((sum, { system, prompt }) => sum + system.length + prompt.length, 0)
const statuses = ({ findings }) => findings.map(({ status, state }) => `${status} ${state}`)

/** Reviewers raise `faults` where the diff adds the bad loop, and a checker goes by the code that it is shown. */
function honest(faults = { alpha: finding(), beta: finding() }) {
  return (call) => {
    if (call.phase !== "check") return (call.prompt.includes(`+${LOOP}`) && faults[call.model]) || "NONE FOUND"
    const isThere = /<code.*i <= list.*<\/code>/s.test(call.prompt)
    return `EVIDENCE: sum.js:3\nCHECK: ${isThere ? "confirmed" : "refuted"}`
  }
}

function reviewed(script = honest(), settings = {}) {
  const t = inProcess({ script, settings: { models, ...settings }, root: commitAll(scratch()) })
  write(t.root, { "sum.js": source() })
  t.again = (files = {}, flags = "") => {
    write(t.root, files)
    t.calls.length = 0
    return t.json(`review ${flags}`)
  }
  return t
}

describe("a later review", () => {
  test("sends a tenth of the bytes, checks what is open, and says what is new, open and fixed", async () => {
    const t = reviewed()
    const first = await t.again({ "big.js": filler(2000) })
    const whole = bytes(t.calls)
    expect([statuses(first), t.calls.length]).toEqual([["new corroborated"], 2])

    expect(await t.again()).toMatchObject({
      outcome: "request_changes",
      after: first.id,
      findings: [{ id: first.findings[0].id }],
    })
    expect(t.calls).toEqual([])

    const second = await t.again({ "big.js": filler(2000).replace("compute(1000)", "other(1000)") })
    expect([second.outcome, statuses(second), bytes(t.calls) < whole / 10]).toEqual([
      "request_changes",
      ["open confirmed"],
      true,
    ])
    expect(t.calls[0].prompt).toContain(
      "-export const value1000 = compute(1000)\n1001 +export const value1000 = other(1000)",
    )
    await expectEveryCutResumes(t, { "sum.js": source() })

    const third = await t.again({ "sum.js": FIXED })
    expect([third.outcome, statuses(third), third.findings[0].id]).toEqual([
      "approve",
      ["fixed fixed"],
      first.findings[0].id,
    ])
    expect((await t.again()).findings).toEqual([])
    expect((await t.json("stats")).models.find(({ model }) => model === models[0]).fixed).toEqual({ times: 1, of: 1 })
  })

  test.each([["--full"], ["Mind the locks"], ["--models scripted/alpha,scripted/gamma"]])(
    "starts afresh with %s",
    async (flags) => {
      const t = reviewed()
      await t.again()
      expect([(await t.again({}, flags)).after, t.calls[0].prompt.includes(LOOP)]).toEqual([null, true])
    },
  )

  test("starts afresh under other rules, but not for another branch's name", async () => {
    const t = reviewed(honest(), { review: { rules: "rules.md" } })
    write(t.root, { ".git/info/exclude": "rules.md", "rules.md": "One." })
    await t.again()
    const { id, after } = await t.again({ "rules.md": "Two." })
    git(t.root, "checkout", "-qb", "other")
    expect([after, (await t.again()).after, t.calls]).toEqual([null, id, []])
  })

  test("reads what an earlier one left unread", async () => {
    const t = reviewed((call) => (call.model === "gamma" ? failing() : "NONE FOUND"), {
      models: [...models, "scripted/gamma"],
    })
    expect((await t.again()).complete).toBe(false)
    t.script = honest({ gamma: finding() })
    expect((await t.again()).outcome).toBe("request_changes")
    expect(t.calls.filter(({ phase }) => phase === "review").map(({ model }) => model)).toEqual(["gamma"])
  })

  test("keeps a finding open when its check fails, and shows a file that was taken back", async () => {
    const t = reviewed()
    await t.again({ "helper.js": "export const helper = 1\n" })
    t.script = (call) => (call.phase === "check" ? failing() : "NONE FOUND")
    rmSync(join(t.root, "helper.js"))
    expect(await t.again({ "sum.js": FIXED })).toMatchObject({ outcome: "request_changes", complete: false })
    expect(t.calls[0].prompt).toContain("-export const helper = 1")
  })
})

describe("a dismissed finding", () => {
  const both = (text) => honest({ alpha: text, beta: text })

  test("stays away when it moves, and comes back when its code changes", async () => {
    const t = reviewed()
    const { findings } = await t.again()
    expect((await t.moot("dismiss 1 The list has a sentinel")).text).toContain(".opencode/moot-dismissed.json")
    expect((await t.json("stats")).models[0].dismissed).toEqual({ times: 1, of: 1 })
    expect([(await t.again()).outcome, t.calls]).toEqual(["approve", []])
    expect((await t.json("stats")).models[0].dismissed).toEqual({ times: 1, of: 1 })
    expect((await t.moot("show")).text).toMatch(/1 dismissed.*## Dismissed by this change.*sentinel/s)

    git(t.root, "add", ".opencode")
    git(t.root, "commit", "-qm", "Dismiss")
    t.script = both(finding())
    expect(await t.again({ "sum.js": source(LOOP, "// moved\n\n") }, "--full")).toMatchObject({
      outcome: "approve",
      dismissed: 1,
      findings: [{ id: findings[0].id }],
    })
    expect((await t.moot("show")).text).not.toContain("sentinel")
    t.script = honest({})
    expect((await t.again({ "sum.js": source(LOOP.replace("total +=", "total -=")) })).outcome).toBe("request_changes")
  })

  test("does not cover another fault on its line, unless a checker says that it is the same", async () => {
    const t = reviewed()
    await t.again()
    await t.moot("dismiss 1 Fine")
    t.script = both(finding() + finding({ title: "Strings are concatenated" }))
    expect(statuses(await t.again({}, "--full"))).toEqual(["new corroborated", "open dismissed"])
    t.script = (call) => (call.phase === "check" ? "CHECK: dismissed" : finding({ title: "循环越界" }))
    expect((await t.again({}, "--full")).outcome).toBe("approve")
  })

  test("bad input is refused, and the file keeps its comments", async () => {
    const t = reviewed(honest({ alpha: finding() + finding({ title: "Odd name", quote: "let total = 0" }) }))
    await expect(t.moot("dismiss 1 x")).rejects.toThrow(/no review yet/)
    await t.again()
    await expect(t.moot("dismiss 9 x")).rejects.toThrow(/Choose from: 1, 2/)
    await expect(t.moot("dismiss 1")).rejects.toThrow(/Give a reason/)
    await t.moot("dismiss 1 x")
    const path = join(t.root, ".opencode/moot-dismissed.json")
    writeFileSync(path, `\uFEFF// ours\r\n${readFileSync(path, "utf8")}`)
    await t.moot("dismiss 2 y")
    expect([readFileSync(path, "utf8").includes("// ours"), (await t.again()).dismissed]).toEqual([true, 2])
    writeFileSync(path, '{\n"dismissed": 3 }')
    await expect(t.again()).rejects.toThrow(/moot-dismissed\.json:2/)
  })
})

describe("corroboration", () => {
  test.each([
    ["two models", {}, {}, 0],
    ["review.check: all", { review: { check: "all" } }, {}, 1],
    ["one model in two seats", { models: ["scripted/alpha"] }, {}, 1],
    ["a quote that is not there", {}, { quote: "no such code" }, 1],
  ])("with %s", async (_, settings, fields, checks) => {
    const t = reviewed(honest({ alpha: finding(fields), beta: finding(fields) }), settings)
    await t.again()
    expect(t.calls.filter(({ phase }) => phase === "check")).toHaveLength(checks)
  })

  test("ranks a finding first, with each wording's title, and a checker may lower a lone one but not raise it", async () => {
    const lone = finding({ title: "Odd start", severity: "critical", quote: "let total = 0" })
    const reviews = { alpha: lone + finding(), beta: finding({ title: "Off by one: the loop reads past the list" }) }
    const t = reviewed(codeReviewing(reviews, "EVIDENCE: sum.js:2\nSEVERITY: minor\nCHECK: confirmed"))
    const { findings } = await t.again()
    expect(findings.map(({ blocks, members }) => [blocks, members[0].severity, members.length])).toEqual([
      [true, "major", 2],
      [false, "minor", 1],
    ])
    expect((await t.moot("show")).text).toMatch(/### 1\. major: The loop.*Also, by beta .*: Off by one[^\n]*list\n/s)
    expect((await t.moot("export --format html")).text).toMatch(/<details>.*Off by one/)
  })
})

test("annotations keep a model's text as text, and the SARIF fits its schema and GitHub's rules", async () => {
  const hostile =
    finding({ title: "100%, a::b\n::stop-commands::x" }) +
    finding({ title: "Elsewhere", file: "../x,y.js", severity: "minor", line: "?", quote: "" })
  const t = reviewed(honest({ alpha: hostile, beta: hostile }))
  const { text, exit } = await t.moot("review --format github")
  expect([exit, text.trim().split("\n")]).toEqual([
    1,
    [
      expect.stringMatching(
        /^::error file=sum\.js,line=3,title=major%3A 100%25%2C a%3A%3Ab [^:]*::100%25, a::b%0A::stop/,
      ),
      expect.stringMatching(/^::notice file=x%2Cy\.js,title=/),
    ],
  ])
  expect((await t.moot("export --format github")).text).toBe(text)

  const sarif = JSON.parse((await t.moot("export --format sarif")).text)
  const ajv = addFormats(new Ajv({ strict: false, unicodeRegExp: false }))
  expect([ajv.validate(sarifSchema, sarif), ajv.errors, ajv.validate(sarifSchema, { ...sarif, runs: [{}] })]).toEqual([
    true,
    null,
    false,
  ])
  const [{ tool, results }] = sarif.runs
  for (const [index, { ruleId, partialFingerprints, locations }] of results.entries()) {
    const said = { text: expect.stringMatching(/\S/) }
    expect(tool.driver.rules[index]).toMatchObject({
      id: ruleId,
      shortDescription: said,
      fullDescription: said,
      help: said,
    })
    expect([partialFingerprints["moot/v1"], locations[0].physicalLocation.region.startLine > 0]).toEqual([
      t.summary().findings[index].id,
      true,
    ])
  }
  expect(results).toHaveLength(2)
})

test.each([
  [{}, 3, /after 3 rounds/],
  [{ max_cost: 0.045 }, 1, /review is paused/],
])("--fix under the limits %j ends after %d rounds", async (limits, rounds, ending) => {
  const t = reviewed(honest(), { limits })
  const [prompts, shown] = [[], []]
  const chat = {
    prompt: async (text) => Boolean(write(t.root, { "sum.js": source(LOOP, `// try ${prompts.push(text)}\n`) })),
    perform: async (job) => shown.push(await job(t.stop.signal)),
  }
  t.script = (call) => ({
    text: honest()(call),
    usage: { input: 20_000, cached: 0, output: 10, cost: 0.02, priced: true },
  })
  await (await runLine("review --fix", { ...t.context("chat"), chat })).afterwards()
  expect([prompts.length, shown.at(-1)]).toEqual([rounds, expect.stringMatching(ending)])
})
