import { describe, expect, test } from "bun:test"
import { readFileSync, rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { tokensOf } from "../../lib/rules/budget.ts"
import { duplicateGroups } from "../../lib/rules/duplicates.ts"
import { readFindings } from "../../lib/rules/findings.ts"
import { locator } from "../../lib/rules/quotes.ts"
import { expectEveryCutResumes } from "../support/cut.ts"
import { commitAll, git, write } from "../support/scratch.ts"
import { codeReviewing, finding } from "../support/scripts.ts"
import { failing, table } from "../support/table.ts"

const GOOD =
  "function sum(list) {\n  let total = 0\n  for (let i = 0; i < list.length; i++) total += list[i]\n  return total\n}\n"
const BAD = GOOD.replace("i < list", "i <= list")
const models = ["scripted/alpha", "scripted/beta", "scripted/gamma"]

function changed(script = codeReviewing(), { files = {}, settings } = {}) {
  const t = table({ script, settings: { models, ...settings }, files: { "sum.js": GOOD, ...files } })
  write(commitAll(t.root), { "sum.js": BAD })
  return t
}

describe("the packet", () => {
  test("covers staged, unstaged and untracked changes, renames and deletions, and says what it leaves out", async () => {
    const t = changed(undefined, {
      files: {
        "old name.txt": "moved\n".repeat(20),
        "gone.txt": "bye",
        "undone.txt": "1",
        "kind.txt": "file",
        ".env": "A=1",
      },
    })
    git(t.root, "mv", "old name.txt", "nëw name.txt")
    write(t.root, { "staged.txt": "staged", "undone.txt": "2" })
    git(t.root, "add", "staged.txt", "undone.txt")
    for (const name of ["gone.txt", "kind.txt"]) rmSync(join(t.root, name))
    symlinkSync("sum.js", join(t.root, "kind.txt"))
    write(t.root, {
      "undone.txt": "1",
      "[new]*.txt": "new\r\n",
      ".env": "A=HIDDEN",
      id_rsa: "HIDDEN",
      "bun.lock": "HIDDEN",
      "a.png": new Uint8Array([0, 1]),
      ".design-lab/x/a.md": "HIDDEN",
    })
    git(t.root, "config", "diff.noprefix", "true")
    const status = git(t.root, "status", "--short")

    const { folder, left_out, outcome } = await t.json("review Mind the edges")
    expect(
      t
        .run()
        .input.changes.map(({ path }) => path)
        .sort(),
    ).toEqual(["[new]*.txt", "gone.txt", "kind.txt", "nëw name.txt", "staged.txt", "sum.js", "undone.txt"])
    expect(left_out.map(({ path }) => path).sort()).toEqual([
      ".design-lab/x/a.md",
      ".env",
      "a.png",
      "bun.lock",
      "id_rsa",
    ])
    expect(t.calls[0].prompt).toMatch(/Mind the edges.*rename from old name\.txt/s)
    expect([outcome, t.calls.length, t.calls[0].prompt.includes("HIDDEN"), git(t.root, "status", "--short")]).toEqual([
      "approve",
      3,
      false,
      status,
    ])
    expect([...new Bun.Glob("**").scanSync(join(t.root, folder))].sort().join(" ")).toBe(
      "context/changed-files.txt context/diff.patch context/git-status.txt context/review-request.md manifest.json " +
        "reviews/code-review-alpha.md reviews/code-review-beta.md reviews/code-review-gamma.md summary.md",
    )
    expect(readFileSync(join(t.root, folder, "context/diff.patch"), "utf8")).toContain("+++ b/sum.js")
  })

  test("holds text that git would not diff, and survives a folder that became a file", async () => {
    const t = changed(undefined, { files: { "util/a.js": "a", "same.js": "same" } })
    git(t.root, "config", "diff.autoRefreshIndex", "false")
    rmSync(join(t.root, "util"), { recursive: true })
    write(t.root, { util: "b", "same.js": "same", ".gitattributes": "*.js -diff\n" })
    expect((await t.json("review")).outcome).toBe("approve")
    expect(t.calls[0].prompt).toContain("+  for (let i = 0; i <= list.length")
    write(t.root, { "config.env.ts": "export const port = 1" })
    expect((await t.moot("review")).exit).toBe(3)
  })

  test("--base takes the branch's own commits, not what the base has gained since", async () => {
    const t = changed()
    git(t.root, "checkout", "-qb", "topic")
    git(t.root, "commit", "-qam", "change")
    git(t.root, "checkout", "-q", "main")
    commitAll(write(t.root, { "later.txt": "later" }))
    git(t.root, "checkout", "-q", "topic")
    expect(await t.moot("review")).toMatchObject({ text: expect.stringContaining("no changes"), exit: 0 })
    await expect(t.moot("review --base=--output=x")).rejects.toThrow(/not a commit/)
    expect(t.calls).toEqual([])
    await t.moot("review --base main")
    expect(t.run().input.changes.map(({ path }) => path)).toEqual(["sum.js"])
  })

  test("works with no commit, and is refused outside git", async () => {
    const t = table({ script: codeReviewing(), files: { "sum.js": BAD } })
    await expect(t.moot("review")).rejects.toThrow(/not in a git repository/)
    git(t.root, "init", "-q")
    await t.moot("review")
    expect(t.calls[0].prompt).toContain("+function sum")
  })

  test("is split for a small seat with no line lost, and stays whole for a large one", async () => {
    const t = changed(undefined, { settings: { models: ["scripted/small", "scripted/beta"] } })
    const lines = Array.from({ length: 1500 }, (_, index) => `const line${index} = 1`)
    write(t.root, { "long.js": lines.join("\n") })
    expect((await t.moot("review")).text).toContain("split into parts")
    const prompts = (name) => t.calls.filter(({ model }) => model === name).map(({ prompt }) => prompt)
    expect(
      prompts("small")
        .join("")
        .match(/^\+const line\d+ = 1$/gm),
    ).toEqual(lines.map((line) => `+${line}`))
    expect(Math.max(...prompts("small").map(tokensOf))).toBeLessThan(4000)
    expect(prompts("beta")).toHaveLength(1)
  })

  test("a file too large to review makes the review incomplete", async () => {
    const t = changed()
    write(t.root, { "huge.js": "x\n".repeat(1_100_000) })
    expect(await t.moot("review")).toMatchObject({
      exit: 3,
      text: expect.stringMatching(/^## Verdict\n\nComment\..*incomplete.*huge\.js/s),
    })
  })
})

describe("the verdict", () => {
  test("a fork with another reviewer keeps the others' reviews and their repairs", async () => {
    const t = changed((call) =>
      call.model === "alpha" && !call.prompt.includes("<your-reply>") ? "Fine." : "NONE FOUND",
    )
    await t.moot("review")
    t.calls.length = 0
    await t.moot("fork --seat gamma=scripted/delta")
    expect(t.calls.map(({ model }) => model)).toEqual(["delta"])
  })

  test("duplicates merge, the line is corrected, and a seat that did not raise the finding checks it", async () => {
    const t = changed(
      codeReviewing({
        alpha: finding(),
        beta: finding({ title: "Off by one: the loop reads past the list", severity: "high" }),
      }),
    )
    const { text, exit } = await t.moot("review")
    expect(t.summary()).toMatchObject({
      outcome: "request_changes",
      findings: [{ state: "confirmed", checker: "gamma", members: [{ line: 3, verified: true }, { seat: "beta" }] }],
    })
    expect([exit, text]).toEqual([
      1,
      expect.stringMatching(/Blocking: finding 1.*## Confirmed.*sum\.js:3.*Also from beta/s),
    ])

    const sarif = JSON.parse((await t.moot("export --format sarif")).text)
    expect(sarif.runs[0].results).toMatchObject([
      {
        level: "error",
        locations: [{ physicalLocation: { artifactLocation: { uri: "sum.js" }, region: { startLine: 3 } } }],
      },
    ])
    await expectEveryCutResumes(t)
  })

  test.each([
    [
      "a refuted finding",
      { alpha: finding() },
      "EVIDENCE: list.js:4 adds a sentinel\nCHECK: refuted",
      "approve",
      0,
      "refuted",
    ],
    ["a refutation without evidence", { alpha: finding() }, "CHECK: refuted", "request_changes", 1, "unchecked"],
    [
      "a refutation whose evidence is none",
      { alpha: finding() },
      "EVIDENCE: none found\nCHECK: refuted",
      "request_changes",
      1,
      "unchecked",
    ],
    [
      "a refutation in part",
      { alpha: finding() },
      "EVIDENCE: sum.js:3\nCHECK: refuted in part",
      "request_changes",
      1,
      "unchecked",
    ],
    [
      "a fault reported in prose",
      { alpha: "**Bugs**\n- sum.js:3 reads past the end.\n\n**Security**\nNone found." },
      "",
      "comment",
      3,
      undefined,
    ],
    ["a check that fails", { alpha: finding() }, failing(), "request_changes", 1, "unchecked"],
    [
      "an invented quote that nobody can confirm",
      { alpha: finding({ quote: "eval(input)" }) },
      "CHECK: unsure",
      "comment",
      0,
      "unchecked",
    ],
    [
      "an invented quote that is confirmed without evidence",
      { alpha: finding({ quote: "eval(input)" }) },
      "CHECK: confirmed",
      "comment",
      3,
      "unchecked",
    ],
    ["a minor finding", { alpha: finding({ severity: "minor" }) }, "", "comment", 0, "unchecked"],
    ["a failed reviewer", { alpha: failing() }, "", "comment", 3, undefined],
    ["a reviewer that never says that it found none", { alpha: "Looks fine to me." }, "", "comment", 3, undefined],
    ["most reviewers failing", { alpha: failing(), beta: failing() }, "", null, 3, undefined],
  ])("%s", async (_, reviews, check, outcome, exit, state) => {
    const t = changed(codeReviewing(reviews, check))
    expect([(await t.moot("review")).exit, t.summary().outcome, t.summary().findings[0]?.state]).toEqual([
      exit,
      outcome,
      state,
    ])
  })
})

test("findings are read through markup, and one that cannot be read spoils the review rather than vanish", () => {
  const fancy =
    "I read it.\n\n### Finding 1: Leak\n- **Severity:** Critical\n- **File:** `a/b.ts:12`\n- **Quote:**\n```yaml\nfile: x\n```\n- **Why:** It is\nlogged.\n**Fix**: Drop it."
  expect(readFindings(fancy).findings).toEqual([
    {
      title: "Leak",
      severity: "critical",
      file: "a/b.ts",
      line: 12,
      quote: "file: x",
      why: "It is\nlogged.",
      fix: "Drop it.",
    },
  ])
  const awkward = finding({ severity: "minor", quote: 's.indexOf("<think>")' }).replace(
    "Mend it.",
    "Strip the ``` marks.",
  )
  expect(readFindings(awkward + finding()).findings.map(({ severity }) => severity)).toEqual(["minor", "major"])
  expect(readFindings("NONE FOUND\n\nIt is a rename.").findings).toEqual([])
  expect(readFindings("Checked the callers.\n\n**NONE FOUND**").findings).toEqual([])
  for (const reply of [
    `${finding()}FINDING: Another\nWHY: x`,
    "If none found, I will say so. Reading now.",
    "FINDING: <one line>\nSEVERITY: <critical, major or minor>\nFILE: x\nNONE FOUND",
  ]) {
    expect(readFindings(reply)).toBeNull()
  }
})

test("a quote is found however it was copied, at the nearest of its places, also among removed lines", () => {
  const text = "a()\nif (ready) {\n  start(job)\n}\nb()\nstart(job)\n"
  const locate = locator([{ path: "src/a.ts", text, patch: "@@ -1,2 +1,1 @@\n a()\n-checkAccess(user)\n" }])
  const place = (quote, line = 1, file = "a.ts") => locate({ quote, line, file })
  expect(place("start(job)", 9)).toEqual({ file: "src/a.ts", line: 6, verified: true })
  expect(
    [
      "+if (ready) {\n+    start(job)",
      "2: if (ready) {\n...\n5: b()",
      "checkAccess(user)",
      '"if (ready) {" (line 2)',
    ].map((quote) => place(quote).line),
  ).toEqual([2, 2, 2, 2])
  expect([place("stop(job)"), place("}"), place("start(job)", 1, "other.ts")].map(({ verified }) => verified)).toEqual([
    false,
    false,
    false,
  ])
})

test("the same words about another file are another finding", () => {
  const claims = ["a.ts", "a.ts", "b.ts"].map((file) => ({
    file,
    line: 1,
    text: "userId is not checked before the query",
  }))
  expect(
    duplicateGroups([...claims, { file: "a.ts", line: 1, text: "Timer leaks on unmount" }]).map(({ length }) => length),
  ).toEqual([2, 1, 1])
})
