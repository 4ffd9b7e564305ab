import { expect, test } from "bun:test"
import { findPairs } from "../../../lib/features/eval/cases/find.ts"
import { history, moduleText, plantedBugs } from "../../support/history.ts"
import { inProcess } from "../../support/in-process.ts"
import { git, scratch } from "../../support/scratch.ts"

const BEGIN = ["Begin", { "README.md": "Sums\n" }]
const BUG = ["Add a total", { "src/a.js": moduleText(1) }]
const FIXED = moduleText(1, "<")

async function pairsOf(root) {
  const pairs = await Array.fromAsync(findPairs(root, new AbortController().signal))
  return pairs.map(({ fix, guilty }) => [fix.subject, guilty.subject])
}

const found = (...commits) => pairsOf(history(scratch(), commits))

test("the latest fix comes first, with the commit that wrote its lines", async () => {
  expect(await found(...plantedBugs(2))).toEqual([
    ["Fix the overrun in total 2", "Add total 2"],
    ["Fix the overrun in total 1", "Add total 1"],
  ])
})

const OTHER = Array.from({ length: 12 }, (_, line) => `export const other${line} = compute(${line})\n`).join("")

test.each([
  ["a renamed file", (text) => ({ "src/a.js": null, "lib/größe x.js": text })],
  ["code that moved to another file", (text) => ({ "src/a.js": "export {}\n", "src/b.js": OTHER + text })],
  [
    "new indentation and semicolons",
    (text) => ({ "src/a.js": text.replaceAll("  ", "\t").replace(/(?<=[\]m1])\n/g, ";\n") }),
  ],
  ["CRLF", (text) => ({ "src/a.js": text.replaceAll("\n", "\r\n") })],
  ["a wrapped line", (text) => ({ "src/a.js": text.replace("++) sum", "++)\n    sum") })],
  ["a renamed variable", (text) => ({ "src/a.js": text.replaceAll("list", "items") })],
  ["an edit to another part of the line", (text) => ({ "src/a.js": text.replace("list[i]", "Number(list[i])") })],
])("the blame goes past %s", async (_, edit) => {
  const pairs = await found(BEGIN, BUG, ["Tidy up", edit(moduleText(1))], ["Fix the overrun", edit(FIXED)])
  expect(pairs).toEqual([["Fix the overrun", "Add a total"]])
})

test.each(["fix: stop at the end", "修复越界", "Corrige el bucle", "Prevent a crash on long lists"])(
  "%s is a fix",
  async (subject) => {
    expect(await found(BEGIN, BUG, [subject, { "src/a.js": FIXED }])).toHaveLength(1)
  },
)

const inFile = (path) => [BEGIN, ["Add", { [path]: moduleText(1) }], ["Fix the overrun", { [path]: FIXED }]]
const DOCSTRING = (word) => `def total(items):\n    """Sums.\n\n    total(${word})\n    """\n    return sum(items)\n`

test.each([
  ["a feature", [BEGIN, BUG, ["Add a prefix option", { "src/a.js": FIXED }]]],
  ["lint", [BEGIN, BUG, ["Fix lint errors", { "src/a.js": FIXED }]]],
  ["a fix of layout", [BEGIN, BUG, ["Fix it", { "src/a.js": moduleText(1).replace("return sum", "return  sum;") }]]],
  ["a fix of a comment", [BEGIN, BUG, ["Fix it", { "src/a.js": moduleText(1, "<=", " // Adds.") }]]],
  ["a fix of a docstring", [BEGIN, ["Add", { "a.py": DOCSTRING("x") }], ["Fix it", { "a.py": DOCSTRING("y") }]]],
  ["docs", inFile("docs/a.js")],
  ["a test", inFile("src/a.test.js")],
  ["a first commit", [BUG, ["Fix the overrun", { "src/a.js": FIXED }]]],
  [
    "a very large commit",
    [BEGIN, ["Rewrite", { ...BUG[1], "b.js": OTHER.repeat(70) }], ["Fix it", { "src/a.js": FIXED }]],
  ],
  ["a very large fix", [BEGIN, BUG, ["Fix it", { "src/a.js": FIXED + OTHER.repeat(7) }]]],
])("%s is no case", async (_, commits) => {
  expect(await found(...commits)).toEqual([])
})

test("a merge is neither a fix nor guilty, and the user's blame settings change nothing", async () => {
  const root = history(scratch(), [BEGIN, BUG, ["Fix the overrun", { "src/a.js": FIXED }]])
  git(root, "checkout", "-q", "-b", "release", "HEAD~2")
  git(root, "merge", "-q", "--no-ff", "-m", "Bring in the bug fixes", "main")
  git(root, "config", "blame.ignoreRevsFile", "missing")
  git(root, "config", "color.ui", "always")
  expect(await pairsOf(root)).toEqual([["Fix the overrun", "Add a total"]])
})

test("too little history, a shallow clone and a plain folder are said to be so, before any call", async () => {
  const source = history(scratch(), plantedBugs(3))
  const shallow = (depth) => {
    const root = scratch()
    git(root, "clone", "-q", `--depth=${depth}`, `file://${source}`, ".")
    return inProcess({ root })
  }
  await expect(shallow(2).moot("eval --yes")).rejects.toThrow(/No case was found.*shallow clone.*--unshallow/)
  expect((await shallow(6).moot("eval")).text).toMatch(/Only 1 of 10 cases.*shallow clone/)
  expect((await inProcess({ root: source }).moot("eval")).text).toMatch(/Only 3 of 10 cases.*too little history/)
  await expect(inProcess({ root: history(scratch(), [BEGIN]) }).moot("eval")).rejects.toThrow("too little history")
  await expect(inProcess().moot("eval")).rejects.toThrow("not in a git repository")
})
