import { describe, expect, test } from "bun:test"
import { existsSync, readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import { runLine } from "../../../lib/commands/dispatch.ts"
import { failing } from "../../support/in-process.ts"
import { clonedProject, commit, reviewedProject, seesEval, THREE, TWO } from "../../support/reviewing.ts"
import { write } from "../../support/scratch.ts"

const BAD = "eval(input)\n"
const NONE = "0".repeat(40)
const textAt = (t, path) => readFileSync(join(t.root, path), "utf8")
const reviewedFiles = (t) => t.run().input.changes.map(({ path }) => path)

function prePush(t, words = ["origin"], local = t.git("rev-parse", "HEAD").trim()) {
  const input = Buffer.from(`refs/heads/topic ${local} refs/heads/topic ${NONE}\n`)
  t.calls.length = 0
  return runLine(["hook", "pre-push", ...words], { ...t.context(), readInput: async () => input })
}

describe("hook install", () => {
  test("writes both hooks, again with other flags, and uninstall takes only those away", async () => {
    const t = reviewedProject()
    await t.moot("hook install")
    expect((await t.moot("hook install --fail-on critical")).exit).toBe(0)
    expect([textAt(t, ".git/hooks/pre-push"), statSync(join(t.root, ".git/hooks/pre-commit")).mode & 0o111]).toEqual([
      expect.stringContaining('exec moot hook pre-push --fail-on critical "$@"'),
      0o111,
    ])
    write(t.root, {
      ".git/hooks/pre-push": textAt(t, ".git/hooks/pre-push").replace("exec moot", "npm test\nexec moot"),
    })
    await t.moot("hook uninstall")
    expect(["pre-commit", "pre-push"].map((hook) => existsSync(join(t.root, ".git/hooks", hook)))).toEqual([
      false,
      true,
    ])
  })

  test("honours core.hooksPath, and puts no path of this machine into a folder that is committed", async () => {
    const t = reviewedProject()
    t.git("config", "core.hooksPath", "tools/hooks")
    await t.moot("hook install")
    expect(textAt(t, "tools/hooks/pre-commit")).not.toContain("lib/cli")
    t.git("config", "core.hooksPath", "/dev/null")
    await expect(t.moot("hook install")).rejects.toThrow(/no folder. Check core.hooksPath/)
  })

  test.each([
    [{}, /Add this to \.git\/hooks\/pre-commit.*moot hook pre-commit \|\| exit/s],
    [{ "lefthook.yml": "" }, /lefthook\.yml.*run: moot hook pre-commit/s],
    [{ ".pre-commit-config.yaml": "" }, /entry: moot hook pre-commit/],
  ])("leaves someone's hook, and with %j gives the line to add", async (files, said) => {
    const t = reviewedProject({ files })
    write(t.root, { ".git/hooks/pre-commit": "#!/bin/sh\nnpm test\n" })
    expect(await t.moot("hook install")).toMatchObject({ exit: 3, text: expect.stringMatching(said) })
    expect(textAt(t, ".git/hooks/pre-commit")).toBe("#!/bin/sh\nnpm test\n")
  })

  test("writes nothing into husky's own folder", async () => {
    const t = reviewedProject()
    t.git("config", "core.hooksPath", ".husky/_")
    expect((await t.moot("hook install")).text).toMatch(
      /\.husky\/pre-commit.*\.husky\/pre-push.*moot hook pre-push "\$@"/s,
    )
    expect(existsSync(join(t.root, ".husky"))).toBe(false)
  })
})

describe("the hooks", () => {
  test("pass in one line, and a fault that was committed does not stop the next commit, but stops the push", async () => {
    const t = clonedProject()
    write(t.root, { "a.js": BAD })
    t.git("add", "a.js")
    expect((await t.moot("hook pre-commit")).exit).toBe(1)
    t.git("commit", "-qm", "Anyway")
    write(t.root, { "README.md": "More\n" })
    t.git("add", "README.md")
    expect((await t.moot("hook pre-commit")).text).toMatch(
      /^moot: Approve: 1 file, the staged changes\. `moot show \w+`\n$/,
    )
    t.git("commit", "-qm", "Docs")
    expect([(await prePush(t)).exit, t.phases()]).toEqual([1, ["check"]])
    expect((await prePush(t, ["--fail-on", "critical", "origin"])).text).toStartWith("moot: Pass")
    expect((await prePush(t, ["origin"], NONE)).text).toBe("moot: Nothing new to review.\n")
  })

  test.each([[true], [false]])(
    "review a merge's own resolution, and not main's code; branch pushed before: %p",
    async (isPushed) => {
      const t = clonedProject()
      t.git("switch", "-qc", "topic")
      t.commit({ "README.md": "Mine\n" })
      if (isPushed) t.git("push", "-q", "origin", "topic")
      commit(t.origin, { "README.md": "Theirs\n", "theirs.js": BAD })
      t.git("fetch", "-q")
      expect(() => t.git("merge", "-q", "origin/main")).toThrow()
      write(t.root, { "README.md": "Both\n", "slipped-in.js": "new\n" })
      t.git("add", "-A")
      expect([(await t.moot("hook pre-commit")).exit, reviewedFiles(t)]).toEqual([
        undefined,
        ["README.md", "slipped-in.js"],
      ])
      t.git("commit", "-qm", "Merge")
      expect([(await prePush(t)).exit, reviewedFiles(t), t.calls.length]).toEqual([
        undefined,
        ["README.md", "slipped-in.js"],
        isPushed ? 0 : 2,
      ])
    },
  )

  test("ask a remote that was never fetched what it has", async () => {
    const t = clonedProject({ files: { "old.js": BAD } })
    t.commit({ "a.js": "a\n" })
    expect([(await prePush(t, [t.origin, t.origin])).exit, reviewedFiles(t)]).toEqual([undefined, ["a.js"]])
  })

  test.each([
    [THREE, failing("auth"), {}, /^moot: Provisional pass, since beta failed/, undefined],
    [TWO, failing("auth"), {}, /Paused/, 3],
    [THREE, "There is an injection in here.", {}, /incomplete/, 3],
    [THREE, failing("auth"), { "tool.js": "\0" }, /incomplete/, 3],
    [THREE, failing("auth"), { "b.js": BAD }, /Request changes/, 1],
  ])("with the reviewers %j, of which one gives %j, and the files %j", async (models, reply, files, said, exit) => {
    const t = reviewedProject({
      settings: { models },
      script: (call) => (call.model === "beta" ? reply : seesEval(call)),
    })
    write(t.root, { "a.js": "a\n", ...files })
    t.git("add", "-A")
    const result = await t.moot("hook pre-commit")
    expect([result.text, result.exit]).toEqual([expect.stringMatching(said), exit])
  })
})
