import { describe, expect, test } from "bun:test"
import { symlinkSync } from "node:fs"
import { join, win32 } from "node:path"
import { projectAt } from "../../lib/base/project.ts"
import { Attachments } from "../../lib/inputs/attachments.ts"
import { readInstructions } from "../../lib/inputs/instructions.ts"
import { Guard } from "../../lib/workspace/guard.ts"
import { pathFault } from "../../lib/workspace/paths.ts"
import { commitAll, git, scratch } from "../support/scratch.ts"

const KEY = `-----BEGIN OPENSSH ${"PRIVATE"} KEY-----\n${"b3Bl".repeat(17)}\n`
const outside = scratch({ "far.txt": "far", "deep/x": "" })
const many = Object.fromEntries(Array.from({ length: 201 }, (_, index) => [`many/${index}`, "x"]))
const large = Object.fromEntries(Array.from({ length: 5 }, (_, index) => [`large/${index}`, "x".repeat(256 * 1024)]))
const root = scratch({
  ...many,
  ...large,
  "a.txt": "one\ntwo\n",
  "windows.txt": "\uFEFFone\r\ntwo\r\n",
  "über uns.md": "hallo",
  "..dots": "fine",
  "parser.ts": 'const header = "-----BEGIN PRIVATE KEY-----"',
  ".env": "S=1",
  "config/prod.env.local": "S=1",
  "certs/site.pem": "x",
  deploy_key: KEY,
  ".moot/log.db": "x",
  "private/plan.md": "x",
  "private/open.md": "x",
  "image.png": new Uint8Array([137, 80, 0, 1]),
  "huge.txt": "x".repeat(256 * 1024 + 1),
})
symlinkSync(".env", join(root, "to-env"))
symlinkSync("private", join(root, "to-private"))
symlinkSync(join(outside, "far.txt"), join(root, "to-far"))
symlinkSync(join(outside, "deep"), join(root, "to-deep"))

const project = projectAt(root)
const rules = [
  { pattern: "private/*", effect: "deny" },
  { pattern: "private/open.md", effect: "allow" },
]
const guard = new Guard(project, rules)
async function attach(...paths) {
  const attachments = new Attachments(guard)
  for (const path of paths) await attachments.add({ path })
  return attachments.files
}

describe("attachments", () => {
  test("are read once each, the same however they were saved", async () => {
    expect((await attach("a.txt", "./a.txt", join(root, "windows.txt"))).map(({ text }) => text)).toEqual([
      "one\ntwo\n",
      "one\ntwo\n",
    ])
    expect(await attach("über uns.md", "..dots", "parser.ts", "private/open.md")).toHaveLength(4)
  })

  test.each([
    [[".env"], /\.env: it may hold secrets/],
    [["config/prod.env.local"], /secrets/],
    [["to-env"], /to-env: it may hold secrets/],
    [["certs/site.pem"], /secrets/],
    [[".env-local"], /secrets/],
    [[".env~"], /secrets/],
    [[".local/share/opencode/auth.json"], /secrets/],
    [["deploy_key"], /private key/],
    [[".moot/log.db"], /the log/],
    [["private/plan.md"], /read rule "private\/\*"/],
    [["to-private/plan.md"], /read rule/],
    [["to-far"], /outside the project/],
    [["to-deep/../far.txt"], /no such file/],
    [[join(outside, "far.txt")], /outside the project/],
    [["image.png"], /not the image/],
    [["many"], /201 files, and the limit is 200/],
    [["missing"], /no such file/],
    [["huge.txt"], /huge\.txt.*256 KiB/],
    [Object.keys(many), /many\/200.*200 files/],
    [Object.keys(large), /large\/4.*1 MiB/],
  ])("case %# is refused with its cause", (paths, message) => expect(attach(...paths)).rejects.toThrow(message))
})

test("instructions come from AGENTS.md and the user's globs, but never through a link to a secret", async () => {
  const folder = scratch({ ".env": "S=1", "sub/AGENTS.md": "inner", "docs/style.md": "style" })
  symlinkSync(".env", join(commitAll(folder), "AGENTS.md"))
  const inner = projectAt(join(folder, "sub"))
  expect(await readInstructions(new Guard(inner, []), ["docs/*.md", "https://example.com/x", "../*"])).toBe(
    "inner\n\nstyle",
  )
})

test("the root is the work tree's top from a subfolder or a linked worktree, and the folder itself outside git", () => {
  const main = commitAll(scratch({ "a b/ü/x": "" }))
  expect(projectAt(join(main, "a b/ü")).root).toBe(main)
  const linked = join(scratch(), "linked")
  git(main, "worktree", "add", "-q", linked)
  expect(projectAt(join(linked, "a b")).root).toBe(linked)
  expect(projectAt(join(outside, "deep")).root).toBe(join(outside, "deep"))
})

describe("on Windows", () => {
  const policy = {
    root: "C:\\Work\\My App",
    directory: "C:\\Work\\My App\\src",
    rules,
    hidden: ["C:\\Work\\My App\\.design-lab"],
  }
  const fault = (path) => pathFault(policy, path, win32)

  test("a file inside passes in any letter case", () =>
    expect(fault("c:\\work\\my app\\src\\größe.ts")).toBeUndefined())

  test.each([
    ["D:\\Work\\My App\\a.ts", /outside/],
    ["C:\\Work\\My App 2\\a.ts", /outside/],
    ["\\\\server\\share\\a.ts", /outside/],
    ["C:\\Work\\My App\\.ENV", /secrets/],
    ["C:\\Work\\My App\\.env::$DATA", /secrets/],
    ["C:\\Work\\My App\\.moot.\\log.db", /log/],
    ["C:\\Work\\My App\\Private\\plan.md", /read rule/],
    ["C:\\Work\\My App\\.Design-Lab\\x\\plan.md", /other models/],
  ])("%s is refused", (path, message) => expect(fault(path)).toMatch(message))
})
