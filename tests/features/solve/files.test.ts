import { expect, test } from "bun:test"
import { chmodSync, existsSync, readFileSync, statSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import * as fc from "fast-check"
import { runLine } from "../../../lib/commands/dispatch.ts"
import { Mask } from "../../../lib/workspace/mask/mask.ts"
import { restoreCredentials } from "../../../lib/workspace/mask/restore.ts"
import { GITHUB_TOKEN } from "../../support/credentials.ts"
import { sandboxEnv, withoutOverlays } from "../../support/sandbox.ts"
import { git, scratch, write } from "../../support/scratch.ts"
import { generateTask, solving } from "../../support/solving.ts"

const task = generateTask()
const SECRET = "xK9mQ2vL7pR4tZ8wAb12"

/** One model mends the bug, and then does `more`. */
function mending(more, options) {
  const way = async (use, call) => {
    for (const [path, content] of Object.entries(task.patches.right)) await use("write", { path, content })
    return more(use, call)
  }
  return solving(task, [way], options)
}

test("the file tools and the commands see each other's changes, and the user's uncommitted ones", async () => {
  const seen = []
  const t = mending(async (use) => {
    seen.push(
      await use("run", {
        command: "cat draft.txt; grep -c 'n > 90' src/limit.js; mkdir 'ü dir'; mv draft.txt 'ü dir/'",
      }),
    )
    seen.push(await use("read", { path: "ü dir/draft.txt" }), await use("glob", { pattern: "*.txt" }))
    await Promise.all([
      use("edit", { path: "ü dir/draft.txt", old: "mine", new: "ours" }),
      use("run", { command: "echo more >> 'ü dir/draft.txt'" }),
    ])
    seen.push(await use("grep", { pattern: "ours|^more" }))
  })
  write(t.root, { "draft.txt": "mine\n" })
  await t.solve("--apply")
  expect(seen).toEqual([
    "mine\n1\n[exit 0]",
    "1: mine",
    "ü dir/draft.txt",
    "ü dir/draft.txt:1: ours\nü dir/draft.txt:2: more",
  ])
  expect([t.read("ü dir/draft.txt"), existsSync(join(t.root, "draft.txt"))]).toEqual(["ours\nmore\n", false])
})

test("line endings, modes, binary files and credentials come through, and the index is untouched", async () => {
  const files = {
    ".gitattributes": "*.bat text eol=crlf\n",
    "a.bat": "one\r\ntwo\r\n",
    "crlf.txt": "\uFEFFone\r\ntwo\r\n",
    "run.sh": "true\n",
    "settings.py": `api_key = "${SECRET}"\nsize = 1\n`,
    "other.py": `token = "${GITHUB_TOKEN}"\n`,
  }
  const seen = []
  const t = mending(
    async (use) => {
      await use("write", { path: "crlf.txt", content: "one\nthree\n" })
      await use("edit", {
        path: "settings.py",
        old: 'api_key = "[redacted]"\nsize = 1',
        new: 'k = "[redacted]"\nsize = 2',
      })
      seen.push(
        await use("read", { path: "settings.py" }),
        await use("write", { path: "new.py", content: 'k = "[redacted]"' }),
      )
      const rewrite = `printf '# Top\\ntoken = "[redacted]"\\n' > other.py`
      await use("run", { command: `sed -i s/two/three/ a.bat; chmod +x run.sh; printf '\\0\\377' > b.bin; ${rewrite}` })
    },
    { files },
  )
  chmodSync(join(t.root, "settings.py"), 0o600)
  await t.solve("--apply")
  expect(seen).toEqual(['1: k = "[redacted]"\n2: size = 2', expect.stringContaining("no one credential")])
  expect(["a.bat", "crlf.txt", "settings.py", "other.py"].map((path) => t.read(path))).toEqual([
    "one\r\nthree\r\n",
    "\uFEFFone\r\nthree\r\n",
    `k = "${SECRET}"\nsize = 2\n`,
    `# Top\ntoken = "${GITHUB_TOKEN}"\n`,
  ])
  expect([...readFileSync(join(t.root, "b.bin"))]).toEqual([0, 255])
  expect(["run.sh", "settings.py"].map((path) => statSync(join(t.root, path)).mode & 0o700)).toEqual([0o700, 0o600])
  expect(git(t.root, "diff", "--cached")).toBe("")
  expect((await t.moot("export --format jsonl")).text).not.toMatch(new RegExp(`${SECRET}|${GITHUB_TOKEN}`))
})

test("whatever lines a model moves, drops or adds, each credential stays under its own name, or the write is refused", async () => {
  const lines = [`a_token = "${SECRET}"`, `b_token = "${GITHUB_TOKEN}"`, 'c_token = "Zq8xLm3nB7vC1xA9sD4f"', "size = 1"]
  const old = lines.join("\n")
  const edit = fc.array(fc.constantFrom(...lines, "x = 2"), { maxLength: 6 })
  let restored = 0
  const holds = (wanted) => {
    const mask = new Mask([])
    const written = wanted.map((line) => mask.apply(line)).join("\n")
    try {
      return restoreCredentials(old, written, mask) === wanted.join("\n") && ++restored > 0
    } catch (error) {
      return error.message.includes("no one credential")
    }
  }
  await fc.assert(fc.property(edit, holds), { seed: 26, numRuns: 300 })
  expect(restored).toBeGreaterThan(100)
})

test("a patch holds no closed path, no link and no build output", async () => {
  const outside = scratch({ "a.txt": "outside\n" })
  const refusals = []
  const t = mending(
    async (use) => {
      for (const path of [
        ".env",
        "dist/a.js",
        "node_modules/a/b.js",
        "../a",
        ".git/config",
        "linked/a.txt",
        "src/limit.js/a",
      ])
        refusals.push(await use("write", { path, content: "x" }))
      await use("run", { command: `mkdir dist; touch dist/a .env; ln -s ${outside}/a.txt link; mkdir -m 0 locked` })
    },
    { files: { ".gitignore": "dist\n" } },
  )
  symlinkSync(outside, join(t.root, "linked"))
  const { candidates } = await t.solve("--apply")
  expect(refusals.filter((text) => !text.startsWith("Refused"))).toEqual([])
  expect(candidates[0].files).toEqual(["src/limit.js", "test/limit.test.js"])
  expect((await t.moot("show")).text).toMatch(/Left out of candidate 1: .env.*link/)
})

test("apply keeps the user's edits, names a conflict, and then changes nothing", async () => {
  const text = "1\n2\n3\n4\n5\n6\n"
  const t = mending((use) => use("run", { command: "sed -i s/6/six/ n.txt; rm old/a.txt" }), {
    files: { "n.txt": text, "old/a.txt": "a\n" },
  })
  await t.solve()
  for (const edit of [{ "n.txt": text.replace("6", "VI") }, { "old/a.txt": "b\n" }]) {
    write(t.root, { "n.txt": text, "old/a.txt": "a\n", ...edit })
    await expect(t.moot("apply")).rejects.toThrow(`in: ${Object.keys(edit)}.`)
    expect(t.read()).toBe(task.files["src/limit.js"])
  }
  write(t.root, { "n.txt": text.replace("1", "one").replaceAll("\n", "\r\n"), "old/a.txt": "a\n" })
  await expect(runLine("apply", { ...t.context(), isModelsShell: true })).rejects.toThrow("Only the user")
  await expect(t.moot("apply 2")).rejects.toThrow("no candidate 2")
  await t.moot("apply 1")
  expect([t.read("n.txt"), existsSync(join(t.root, "old"))]).toEqual(["one\r\n2\r\n3\r\n4\r\n5\r\nsix\r\n", false])
  await expect(t.moot("apply")).rejects.toThrow("already")
})

test("--apply that meets a conflict keeps the result, and does not exit with 0", async () => {
  const t = mending(() => void write(t.root, { "src/limit.js": "mine\n" }))
  const { text, exit } = await t.moot(`solve --apply --models alpha ${task.topic}`)
  expect([exit, t.read()]).toEqual([2, "mine\n"])
  expect(text).toMatch(/Winner.*was not applied.*src\/limit.js/s)
})

test("a folder that is renamed or replaced comes through, also without overlays", async () => {
  const command =
    "mv guide manual; rm -r old; mv new old; mv tool t; mkdir tool; mv t tool/main; rm -r d; echo x > d; ln d e"
  const files = { "guide/a": "1", "old/a": "22", "new/a": "333", tool: "4444", "d/a": "55555" }
  for (const PATH of [process.env.PATH, withoutOverlays()]) {
    const t = mending(async (use) => void (await use("run", { command })), { files, env: sandboxEnv({ PATH }) })
    await t.solve("--apply")
    expect(["manual/a", "old/a", "tool/main", "d", "e"].map((path) => t.read(path))).toEqual([
      "1",
      "333",
      "4444",
      "x\n",
      "x\n",
    ])
  }
})

test("git clean deletes nothing, nor does a move to where a patch cannot follow", async () => {
  let status = ""
  const t = mending(
    async (use) => {
      status = await use("run", { command: "git clean -fdq; git status --short; mv a.ini .env; mv b.md b.local" })
    },
    { files: { ".gitignore": "*.local\n", "a.ini": "one\n", "b.md": "three\n" } },
  )
  write(t.root, { "draft.md": "mine\n" })
  const { candidates } = await t.solve("--apply")
  expect([status, candidates[0].files]).toEqual([
    " M src/limit.js\n M test/limit.test.js\n[exit 0]",
    ["src/limit.js", "test/limit.test.js"],
  ])
})

test("credentials that look alike are not swapped, and one that a test prints is masked from the first run on", async () => {
  const block = (name, value) => `${name} = dict(\n    password="${value}",\n)\n`
  const files = { "cfg.py": block("DEV", SECRET) + block("PROD", "Zq8xLm3nB7vC1xA9sD4f") }
  const seen = []
  const t = mending(
    async (use) => {
      seen.push(
        await use("write", { path: "cfg.py", content: block("PROD", "[redacted]") + block("DEV", "[redacted]") }),
      )
      seen.push(
        await use("edit", {
          path: "cfg.py",
          old: 'PROD = dict(\n    password="[redacted]"',
          new: 'LIVE = dict(\n    password="[redacted]"',
        }),
      )
    },
    { files },
  )
  await t.solve(`--apply --test "cut -d= -f2 cfg.py; node --test"`)
  expect(seen).toEqual([expect.stringContaining("no one credential"), "Edited cfg.py."])
  expect(t.read("cfg.py")).toBe(files["cfg.py"].replace("PROD", "LIVE"))
  expect((await t.moot("export --format jsonl")).text).not.toContain(SECRET)
})
