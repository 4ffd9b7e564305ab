import { describe, expect, test } from "bun:test"
import { rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { projectAt } from "../../lib/base/project.ts"
import { globTool } from "../../lib/tools/glob.ts"
import { grepTool } from "../../lib/tools/grep.ts"
import { readTool } from "../../lib/tools/read.ts"
import { callTool } from "../../lib/tools/tool.ts"
import { Guard } from "../../lib/workspace/guard.ts"
import { Mask } from "../../lib/workspace/mask/mask.ts"
import { WorkTreeFiles } from "../../lib/workspace/sources/open-files.ts"
import { TreeFiles } from "../../lib/workspace/sources/tree-files.ts"
import { Workspace } from "../../lib/workspace/workspace.ts"
import { GITHUB_TOKEN, PRIVATE_KEY } from "../support/credentials.ts"
import { inProcess } from "../support/in-process.ts"
import { commitAll, git, scratch, write } from "../support/scratch.ts"

const CLOSED = [
  "secrets.yaml",
  "infra/terraform.tfstate",
  ".dev.vars",
  "local/notes.md",
  "local/vendor/key.txt",
  "config/vendor/credentials.json",
  "node_modules/pkg/.env",
]
const FILES = {
  ".gitignore": "secrets.yaml\n*.tfstate\n.dev.vars\nlocal/\ncredentials.json\nnode_modules\n.venv\n",
  "src/a.ts": "\uFEFFconst needle = 1\r\nconst b = 2\r\n",
  "src/[id] ü/page.tsx": "needle",
  "src/token.js": `use("${GITHUB_TOKEN}")`,
  ":odd": "odd",
  "long.txt": Array.from({ length: 5000 }, (_, index) => `line ${index + 1}`).join("\n"),
  "logo.png": new Uint8Array([137, 0, 1]),
  "node_modules/pkg/index.js": "needle in a dependency",
  ".venv/lib/site-packages/x.py": "needle in a dependency",
  ...Object.fromEntries(CLOSED.map((path) => [path, "needle HIDDEN"])),
}

function toolsIn(root, rules = { grep: [], glob: [] }) {
  const workspace = new Workspace(
    { root, mask: new Mask([]), rules },
    new WorkTreeFiles(new Guard(projectAt(root), [])),
  )
  return {
    read: (path, more) => callTool(readTool, { path, ...more }, workspace).then(({ text }) => text),
    grep: (pattern, more) => callTool(grepTool, { pattern, ...more }, workspace).then(({ text }) => text),
    glob: (pattern, more) => callTool(globTool, { pattern, ...more }, workspace).then(({ text }) => text),
  }
}

describe.each([
  ["in git", () => commitAll(scratch(FILES))],
  ["outside git", () => scratch(FILES)],
])("%s", (_, make) => {
  const root = make()
  symlinkSync("secrets.yaml", join(root, "link.txt"))
  const { read, grep, glob } = toolsIn(root)

  test("read gives numbered lines in pages, and lists a folder", async () => {
    expect(await read("src/a.ts")).toBe("1: const needle = 1\n2: const b = 2")
    expect(await read(join(root, "long.txt"), { offset: 10, limit: 2 })).toBe(
      "10: line 10\n11: line 11\n(5000 lines in all. Go on with offset 12.)",
    )
    expect((await read("long.txt")).split("\n").length).toBeLessThan(2000)
    expect([await read("src"), await read(":odd")]).toEqual(["[id] ü/\na.ts\ntoken.js", "1: odd"])
    expect(await Promise.all([read("logo.png"), read("gone"), read("../x"), read(1)])).toEqual(
      [/not text/, /no such file/, /outside the project/, /Bad argument: path/].map(expect.stringMatching),
    )
  })

  test("grep and glob take the patterns that models write", async () => {
    expect(await grep("\\bneedle\\s= \\d")).toBe("src/a.ts:1: const needle = 1")
    expect(await grep("(?i)NEEDLE", { path: "src/[id] ü", include: "*.{ts,tsx}" })).toBe(
      "src/[id] ü/page.tsx:1: needle",
    )
    expect(await grep("line", { path: "long.txt" })).toEndWith(
      "line 100\n(There are more. Narrow the path or the pattern.)",
    )
    expect(await grep("--version")).toBe("Nothing found.")
    expect(await grep("(")).toContain("failed")
    for (const pattern of ["*.ts", "**/*.ts", "./src/*.ts", join(root, "src/**/*.{ts,rs}")])
      expect(await glob(pattern)).toBe("src/a.ts")
    expect(await glob("../*")).toContain("leads out")
  })

  test("what git ignores is closed to every tool, by any path", async () => {
    const paths = [...CLOSED, "link.txt", "local", "node_modules/../secrets.yaml"]
    const results = await Promise.all(
      paths.flatMap((path) => [read(path), grep("needle", { path }), glob("*", { path })]),
    )
    expect(results.filter((result) => !result.startsWith("Refused"))).toEqual([])
    const searched = await Promise.all([
      read("."),
      glob("**/*"),
      glob("secrets.yaml"),
      grep("needle", { include: "*" }),
      grep("needle", { path: "config/vendor" }),
      grep("needle", { path: "node_modules" }),
    ])
    expect(searched.join("\n")).not.toMatch(/HIDDEN|secrets\.yaml|tfstate|local|credentials/)
  })

  test("installed dependencies are read by their path, and are in no other search", async () => {
    expect(await read(".venv/lib/site-packages/x.py")).toContain("in a dependency")
    expect(await grep("needle", { path: "node_modules/pkg" })).toBe(
      "node_modules/pkg/index.js:1: needle in a dependency",
    )
    expect(await read("node_modules/pkg")).toBe("index.js")
    expect(await grep("dependency")).toBe("Nothing found.")
  })

  test("a credential is masked, and cannot be guessed by searching", async () => {
    expect([await read("src/token.js"), await grep("use")]).toEqual([
      '1: use("[redacted]")',
      'src/token.js:1: use("[redacted]")',
    ])
    expect(await grep(GITHUB_TOKEN.slice(0, 6))).toBe("Nothing found.")
  })
})

test("a submodule is read and searched under its own ignore rules, and a repository in an ignored folder is closed", async () => {
  const root = commitAll(scratch({ ".gitignore": "clones/\n" }))
  const inner = commitAll(scratch({ "a.txt": "needle", ".gitignore": "b.txt\n" }))
  git(root, "-c", "protocol.file.allow=always", "submodule", "add", "-q", inner, "sub")
  commitAll(join(write(root, { "sub/b.txt": "needle HIDDEN", "clones/x/a.txt": "needle HIDDEN" }), "clones/x"))
  const { read, grep, glob } = toolsIn(root)
  expect([await glob("*.txt"), await glob("*.txt", { path: "sub" })]).toEqual(["sub/a.txt", "sub/a.txt"])
  expect([await grep("needle"), await read("sub/a.txt")]).toEqual(["sub/a.txt:1: needle", "1: needle"])
  for (const path of ["sub/b.txt", "clones/x/a.txt"]) expect(await read(path)).toContain("git ignores it")
})

test("a submodule that git cannot open hides none of the project's own files", async () => {
  const root = commitAll(scratch({ "a.txt": "needle" }))
  git(root, "-c", "protocol.file.allow=always", "submodule", "add", "-q", commitAll(scratch({ "b.md": "" })), "sub")
  rmSync(join(root, ".git/modules"), { recursive: true })
  const { grep, glob } = toolsIn(root)
  expect([await glob("*.txt"), await grep("needle")]).toEqual(["a.txt", "a.txt:1: needle"])
})

test("a commit's search leaves out a key file, however many files match before it", async () => {
  const plain = Array.from({ length: 300 }, (_, index) => [`${index < 10 ? "few" : "many"}/${index}.txt`, "MIIE"])
  const root = commitAll(scratch({ ...Object.fromEntries(plain), "few/z.txt": PRIVATE_KEY, "many/z.txt": PRIVATE_KEY }))
  const files = await TreeFiles.of(new Guard(projectAt(root), []), "HEAD")
  const [few, many] = await Promise.all(["few", "many"].map((path) => files.search("MIIE", { path, globs: [] })))
  expect([few.matches.length, few.isCut, many.matches.length > 100, many.isCut]).toEqual([10, false, true, true])
  expect([...few.matches, ...many.matches].filter(({ text }) => text !== "MIIE")).toEqual([])
})

test("the user's rule against a search holds", async () => {
  const { grep, glob } = toolsIn(scratch({ "a.txt": "a" }), { grep: [{ pattern: "*", effect: "ask" }], glob: [] })
  expect([await grep("a"), await glob("*")]).toEqual([expect.stringContaining("do not allow"), "a.txt"])
})

test("the user may attach an ignored file, also by a preset, and a model's tool call may not", async () => {
  const t = inProcess({ files: FILES, settings: { presets: { mine: { files: ["local/notes.md"] } } } })
  commitAll(t.root)
  await expect(t.tool("group_discuss", { topic: "x", files: ["local/notes.md"] })).rejects.toThrow(
    /only the user can attach/,
  )
  expect(t.calls).toEqual([])
  await t.moot("debate --file local/notes.md x")
  expect(t.calls[0].prompt).toContain("needle HIDDEN")
  await t.tool("group_discuss", { topic: "x", preset: "mine" })
  expect(t.calls.at(-1).prompt).toContain("needle HIDDEN")
})

test("a file that a rule asks about is attached by the user, but not by a model's tool call", async () => {
  const t = inProcess({
    files: { "a.txt": "The fact." },
    catalog: { readRules: [{ pattern: "a.txt", effect: "ask" }] },
  })
  await expect(t.tool("group_discuss", { topic: "x", files: ["a.txt"] })).rejects.toThrow(/says ask/)
  await t.moot("debate --file a.txt x")
  expect(t.calls[0].prompt).toContain("The fact.")
})

test("grep gives each line around its matches once, and masks those too", async () => {
  const { grep } = toolsIn(scratch({ "a.txt": `one\nhit\n${GITHUB_TOKEN}\nhit\nfive\nsix\n` }))
  const lines = ["one", "hit", "[redacted]", "hit", "five"].map((text, index) => `a.txt:${index + 1}: ${text}`)
  expect(await grep("hit", { context: 1 })).toBe(lines.join("\n"))
})
