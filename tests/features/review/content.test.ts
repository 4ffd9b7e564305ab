import { describe, expect, test } from "bun:test"
import { readdirSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { watchTurn } from "../../../lib/features/review/auto.ts"
import { GITHUB_TOKEN } from "../../support/credentials.ts"
import { expectEveryCutResumes } from "../../support/cut.ts"
import { failing } from "../../support/in-process.ts"
import { clonedProject, commit, reviewedProject, seesEval, THREE } from "../../support/reviewing.ts"
import { git, write } from "../../support/scratch.ts"
import { codeReviewing, finding } from "../../support/scripts.ts"

const BAD = "eval(input)\n"
const CALLER = { file: "a.js", line: 1, quote: "clamp(value, 0, 9)", title: "clamp is not defined" }

/** It reports the caller when the diff takes `clamp` away or brings the call in, and the project has no `clamp`. */
async function seesCaller(call) {
  const isBroken = !(await call.reader.call("moot_grep", { pattern: "function clamp" })).includes("clamp")
  if (call.phase === "check") return `EVIDENCE: util.js:1\nCHECK: ${isBroken ? "confirmed" : "refuted"}`
  return isBroken && /^-.*function clamp|^\d+ \+clamp/m.test(call.prompt) ? finding(CALLER) : "NONE FOUND"
}
const [CLAMP, LIMIT, CALL] = ["function clamp() {}\n", "function limit() {}\n", "clamp(value, 0, 9)\n"]

describe("a review is named by content", () => {
  test("one change is paid for once, from the work tree to the request", async () => {
    const t = clonedProject()
    t.git("switch", "-qc", "topic")
    expect([(await t.review({ "a.js": "one\n" })).outcome, t.calls.length]).toEqual(["approve", 2])
    const expectFree = async (flags) =>
      expect([flags, (await t.review({}, flags)).outcome, t.calls]).toEqual([flags, "approve", []])
    t.git("add", "a.js")
    await expectFree("--staged")
    t.git("commit", "-qm", "One")
    t.git("commit", "-q", "--amend", "-m", "One, reworded")
    t.git("push", "-q", "origin", "HEAD:refs/pull/1/head")
    for (const flags of ["--commit HEAD", "--base main", "--range origin/main..HEAD", "--pr 1", ""])
      await expectFree(flags)
  })

  test("steps add up, across a commit with nothing to review, and only their open findings are checked again", async () => {
    const t = reviewedProject()
    const step = async (files) => {
      t.commit(files)
      return (await t.review({}, "--commit HEAD")).outcome
    }
    expect([
      await step({ "a.js": BAD }),
      await step({ "yarn.lock": "1" }),
      await step({ "README.md": "Hi\n" }),
    ]).toEqual(["request_changes", null, "approve"])
    expect([(await t.review({}, "HEAD~3..HEAD")).outcome, t.phases()]).toEqual(["request_changes", ["check"]])
    await step({ "a.js": "safe\n" })
    expect([await t.review({}, "HEAD~4..HEAD"), t.phases()]).toMatchObject([
      { outcome: "approve", findings: [{ number: 1, status: "fixed" }] },
      ["check"],
    ])
  })

  test("a later review sees what was removed from a new file", async () => {
    const t = reviewedProject({ script: seesCaller })
    expect((await t.review({ "util.js": CLAMP, "a.js": CALL })).outcome).toBe("approve")
    expect((await t.review({ "util.js": LIMIT })).outcome).toBe("request_changes")
    expect(t.calls[0].prompt).toMatch(/-function clamp.*also edits: a\.js/s)
    expect((await t.review({ "util.js": LIMIT + CLAMP })).outcome).toBe("approve")
  })

  test("after a rebase it begins afresh", async () => {
    const t = reviewedProject({ script: seesCaller, files: { "util.js": CLAMP } })
    t.git("switch", "-qc", "topic")
    t.commit({ "a.js": CALL })
    expect((await t.review({}, "--base main")).outcome).toBe("approve")
    t.git("switch", "-q", "main")
    t.commit({ "util.js": LIMIT })
    t.git("rebase", "-q", "main", "topic")
    expect(await t.review({}, "--base main")).toMatchObject({ outcome: "request_changes", after: null })
  })

  test("the bytes that were blocked are blocked again, whatever was reviewed in between", async () => {
    const t = reviewedProject({ settings: { models: THREE } })
    await t.review({ "a.js": BAD })
    t.script = (call) => (call.model === "gamma" ? failing("auth") : seesEval(call))
    expect((await t.review({ "a.js": "safe\n" })).outcome).toBe("comment")
    expect([(await t.review({ "a.js": BAD })).outcome, t.calls]).toEqual(["request_changes", []])
  })

  test("an old fault that an edit brings back is no part of the change", async () => {
    const t = reviewedProject({ files: { "a.js": BAD } })
    await t.review({ "a.js": "safe\n", "b.js": "b\n" })
    expect(await t.review({ "a.js": BAD })).toMatchObject({ outcome: "approve", findings: [{ state: "outside" }] })
    await expectEveryCutResumes(t)
  })

  test("a check that cannot tell does not keep mended code blocked", async () => {
    const script = (call) => (call.phase === "check" ? "CHECK: unsure" : seesEval(call))
    const t = reviewedProject({ script })
    await t.review({ "a.js": BAD })
    expect((await t.review({ "a.js": "safe\n" })).outcome).toBe("approve")
  })

  test("a state that git has pruned, and reviewers without tools, mean a whole reading", async () => {
    const t = reviewedProject()
    await t.review({ "a.js": "one\n" })
    t.git("prune", "--expire=now")
    expect((await t.review({ "a.js": "two\n" })).after).toBeNull()
    t.settings = { ...t.settings, seat_tools: "never" }
    const { id } = await t.review({ "b.js": "b\n" })
    expect([(await t.review()).after, (await t.review({ "a.js": "three\n" })).after]).toEqual([id, null])
  })

  test("reviewers read the state that the review is named by, and the installed dependencies", async () => {
    const t = reviewedProject({
      files: { ".gitignore": "node_modules\n", "node_modules/dep/index.js": "installed\n", "b.js": "before\n" },
    })
    t.script = async ({ reader }) => {
      write(t.root, { "b.js": "edited meanwhile\n" })
      t.read = await Promise.all(
        ["b.js", "node_modules/dep/index.js"].map((path) => reader.call("moot_read", { path })),
      )
      return "NONE FOUND"
    }
    await t.review({ "a.js": "a\n" })
    expect(t.read).toEqual(["1: before", "1: installed"])
  })

  test("a finding keeps its number, and no other takes it", async () => {
    const t = reviewedProject()
    const numbers = async (...given) =>
      Object.fromEntries(
        (await t.review(...given)).findings.map(({ title, number, status }) => [
          title.split(" ")[2],
          `${number} ${status}`,
        ]),
      )
    expect(await numbers({ "a.js": "eval(one)\n", "b.js": "eval(two)\n" })).toEqual({ one: "1 new", two: "2 new" })
    expect(await numbers({ "a.js": "safe\n" })).toEqual({ one: "1 fixed", two: "2 open" })
    expect(await numbers({ "0.js": "eval(three)\n" })).toEqual({ two: "2 open", three: "3 new" })
    expect(await numbers({}, "--full")).toEqual({ two: "2 open", three: "3 open" })
  })

  test("--fail-on sets what blocks, and needs no new reading", async () => {
    const t = reviewedProject({
      script: codeReviewing({
        alpha: finding({ severity: "minor", file: "a.js", quote: "first" }),
        beta: finding({ file: "b.js", quote: "second" }),
      }),
    })
    const blocking = async (flags) =>
      (await t.review({ "a.js": "first\n", "b.js": "second\n" }, flags)).findings.filter(({ blocks }) => blocks).length
    expect([
      await blocking("--fail-on critical"),
      await blocking(""),
      await blocking("--fail-on minor"),
      t.phases(),
    ]).toEqual([0, 1, 2, ["check"]])
  })

  test("review.auto speaks up when a minor finding becomes critical, and not twice", async () => {
    const t = reviewedProject()
    const turn = async (text, severity) => {
      const raised = finding({ severity, file: "a.js", quote: "risky()" })
      t.script = codeReviewing({ alpha: raised, beta: raised })
      const after = await watchTurn(t.root)
      write(t.root, { "a.js": `${text}\nrisky()\n` })
      return after(t.context("chat"))
    }
    expect([await turn("one", "minor"), await turn("three", "critical"), await turn("eleven", "critical")]).toEqual([
      null,
      expect.stringContaining("1 new blocking finding"),
      null,
    ])
  })
})

describe("a review reads what is really there", () => {
  test.each(["a.js", "util.js"])(
    "a quote of an unchanged caller is found, with FILE: %s, and is checked",
    async (file) => {
      const raised = finding({ ...CALLER, file })
      const t = reviewedProject({
        files: { "util.js": CLAMP, "a.js": CALL },
        script: codeReviewing({ alpha: raised, beta: raised }, "CHECK: unsure"),
      })
      expect(await t.review({ "util.js": LIMIT })).toMatchObject({
        outcome: "request_changes",
        findings: [{ members: [{ file: "a.js", verified: true }, {}] }],
      })
      expect(t.calls.at(-1).prompt).toMatch(/-function clamp.*1: clamp\(value/s)
    },
  )

  test("a quote opens no file that seats may not read", async () => {
    const files = { ".env": "SESSION=open sesame\nOTHER=hidden words\n" }
    const t = reviewedProject({
      files,
      script: codeReviewing({ alpha: finding({ file: ".env", line: 1, quote: "SESSION=open sesame" }) }),
    })
    expect((await t.review({ "a.js": "a\n" })).findings[0].members[0].verified).toBe(false)
    expect(t.calls.at(-1).prompt).not.toContain("hidden words")
  })

  const notebook = (line, output) => ({
    cells: [{ cell_type: "code", source: ["import os\n", line], outputs: [{ text: output }] }],
  })

  test("a notebook is its cells", async () => {
    const raised = finding({ file: "n.ipynb", quote: 'os.system("rm " + name)' })
    const t = reviewedProject({
      files: { "n.ipynb": notebook("pass", "old") },
      script: codeReviewing({ alpha: raised }, "CHECK: unsure"),
    })
    expect(await t.review({ "n.ipynb": notebook("pass", "new") })).toMatchObject({ outcome: null, complete: true })
    const plot = "iVBOR ".repeat(500_000)
    expect(await t.review({ "n.ipynb": notebook('os.system("rm " + name)', plot) })).toMatchObject({
      outcome: "request_changes",
      complete: true,
    })
    expect([t.calls[0].prompt.includes('-pass\n3 +os.system("rm " + name)'), t.calls[0].prompt.length < 3000]).toEqual([
      true,
      true,
    ])
    expect([(await t.review({ "n.ipynb": notebook("pass", GITHUB_TOKEN) })).outcome, t.calls]).toEqual([
      "request_changes",
      [],
    ])
  })

  test("an LFS pointer is unread text, unless it is an asset", async () => {
    const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${"ab".repeat(32)}\nsize 18\n`
    const { left_out, complete } = await reviewedProject().review({ "drop.sql": pointer, "logo.png": pointer })
    expect([complete, left_out.map(({ path, gap }) => [path, gap])]).toEqual([
      false,
      [
        ["drop.sql", true],
        ["logo.png", false],
      ],
    ])
  })

  test("only the base can mark a file as generated", async () => {
    const t = reviewedProject({ files: { "api/.gitattributes": "*.gen.js linguist-generated=true\n" } })
    const edits = {
      "api/big.gen.js": "x\n".repeat(1_100_000),
      ".gitattributes": "a.js linguist-generated\n",
      "a.js": BAD,
    }
    expect(await t.review(edits)).toMatchObject({
      outcome: "request_changes",
      complete: true,
      left_out: [{ path: "api/big.gen.js", gap: false }],
    })
  })

  test("code that leaves a path which reviews pass over is read whole", async () => {
    const t = reviewedProject({ files: { "generated/a.js": BAD }, settings: { review: { ignore: ["generated"] } } })
    t.git("mv", "generated/a.js", "a.js")
    expect((await t.review()).outcome).toBe("request_changes")
  })

  test.each([
    ["huge", "x\n".repeat(1_100_000)],
    ["binary", "a\0b"],
    ["Latin-1", Buffer.from("Gr\xfc\xdfe\n", "latin1")],
  ])("deleting a %s file leaves no gap, nor does making it plain text", async (_, content) => {
    const t = reviewedProject({ files: { "gone.txt": content, "a.js": content } })
    rmSync(join(t.root, "gone.txt"))
    expect(await t.review({ "a.js": BAD })).toMatchObject({ outcome: "request_changes", complete: true })
    expect(t.calls[0].prompt).toContain("--- a/gone.txt\n+++ /dev/null")
  })

  test("review.ignore takes exceptions and braces", async () => {
    const t = reviewedProject({ settings: { review: { ignore: ["generated", "!generated/keep.js", "*.{snap,map}"] } } })
    await t.review({ "generated/a.js": "a", "generated/keep.js": "k", "src/a.snap": "s", "src/a.js": "a" })
    expect(t.run().input.changes.map(({ path }) => path)).toEqual(["generated/keep.js", "src/a.js"])
  })

  test("a partial clone fetches only what is read, and a search's files at once", async () => {
    const files = Object.fromEntries(Array.from({ length: 60 }, (_, index) => [`far/f${index}.js`, `far ${index}\n`]))
    const t = clonedProject({ files: { ...files, "a.js": "a\n" }, flags: ["--filter=blob:none", "--sparse"] })
    const fetches = () => readdirSync(join(t.root, ".git/objects/pack")).filter((name) => name.endsWith(".pack")).length
    const before = fetches()
    write(t.root, { "a.js": "b\n" })
    t.git("add", "a.js")
    expect([(await t.review({}, "--staged")).outcome, fetches()]).toEqual(["approve", before])
    expect([await t.calls[0].reader.call("moot_grep", { pattern: "far 59" }), fetches()]).toEqual([
      "far/f59.js:1: far 59",
      before + 1,
    ])
  })

  test("commit messages are read whatever git's output encoding is", async () => {
    const t = reviewedProject()
    t.commit({ "a.js": "a\n" }, "Prüfe die Größe")
    t.git("config", "i18n.logOutputEncoding", "ISO-8859-1")
    await t.review({}, "HEAD")
    expect(t.calls[0].prompt).toContain("Prüfe die Größe")
  })

  test("no file that is left out enters git's store, and the index is untouched", async () => {
    const t = reviewedProject()
    const index = readFileSync(join(t.root, ".git/index"))
    await t.review({ ".env.local": "A=1\n", "a.js": "a\n" })
    expect([t.git("ls-tree", "--name-only", t.run().input.tree), readFileSync(join(t.root, ".git/index"))]).toEqual([
      "a.js\n",
      index,
    ])
    rmSync(join(t.root, "a.js"))
    expect((await t.review()).outcome).toBeNull()
  })
})

describe("a base", () => {
  test("is guessed for a clean work tree, and named", async () => {
    const t = clonedProject()
    expect((await t.review()).outcome).toBeNull()
    t.git("switch", "-qc", "topic")
    t.commit({ "a.js": BAD })
    expect((await t.moot("review")).text).toMatch(
      /Request changes.*branch's own 1 commit\. Its base was guessed to be origin\/main/s,
    )
    await t.moot("dismiss 1 It is a sandbox")
    expect([await t.review(), t.calls]).toMatchObject([{ outcome: "approve", dismissed: 1 }, []])
  })

  test.each(["--base main", "--range main..HEAD"])(
    "that is behind its remote adds nobody's commits to %s",
    async (flags) => {
      const t = clonedProject()
      commit(t.origin, { "theirs.js": BAD })
      t.git("fetch", "-q")
      t.git("switch", "-qc", "topic", "origin/main")
      t.commit({ "mine.js": "mine\n" })
      expect(await t.review({}, flags)).toMatchObject({
        outcome: "approve",
        remarks: [expect.stringContaining("main is 1 commit behind origin/main")],
      })
    },
  )

  test("of a request is named if it was guessed, with the branch that it may be stacked on", async () => {
    const t = clonedProject()
    git(t.origin, "switch", "-qc", "parent")
    commit(t.origin, { "parent.js": BAD })
    git(t.origin, "switch", "-q", "--detach")
    commit(t.origin, { "child.js": "child\n" })
    git(t.origin, "update-ref", "refs/pull/2/head", "HEAD")
    git(t.origin, "switch", "-q", "main")
    expect((await t.review({}, "--pr 2")).remarks).toEqual([
      expect.stringMatching(/guessed to be main\. It holds the commits of parent\./),
    ])
    await t.moot("dismiss 1 Mine")
    await t.review({}, "--pr 2")
    expect((await t.moot("show")).text).not.toContain("Dismissed by this change")
    expect(await t.review({}, "--pr 2 --base parent")).toMatchObject({ outcome: "approve", remarks: [], dismissed: 0 })
  })
})
