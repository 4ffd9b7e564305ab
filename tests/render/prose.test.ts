import { expect, test } from "bun:test"
import * as fc from "fast-check"
import { Lexer, marked } from "marked"
import { line, prose, table } from "../../lib/render/blocks.ts"
import { blocksHtml } from "../../lib/render/html/blocks.ts"
import { toChat, toMarkdown } from "../../lib/render/markdown.ts"
import { createPaint } from "../../lib/render/paint.ts"
import { excerpt } from "../../lib/render/prose/excerpt.ts"
import { terminalLines } from "../../lib/render/prose/terminal.ts"

/* Markdown is read back by two parsers: marked as it comes, and Bun's own. */

const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', "#39": "'", "#x27": "'" }
const decoded = (html) => html.replace(/&(\w+|#\w+);/g, (_, name) => ENTITIES[name])
const visible = (html) => decoded(html.replace(/<br ?\/?>\n?/g, "\n").replace(/<[^>]+>/g, ""))
const terminal = (text, width = 80) => terminalLines(toChat([prose(text)]), width, createPaint(false)).join("\n")

/** A block as the HTML that each medium's reader gets. */
const pages = (block) => [
  blocksHtml([block]),
  marked(toMarkdown([block])),
  Bun.markdown.html(toMarkdown([block])),
  marked(toChat([block]), { breaks: true }),
]

test("a fenced block stays in its numbered list, also with its code at the margin", () => {
  for (const code of ["   make all", "make all"]) {
    const text = `1. Build <it>:\n   \`\`\`sh\n${code}\n   \`\`\`\n2. Ship it.`
    for (const page of pages(prose(text)))
      expect(page).toMatch(/<ol[^>]*>\s*<li[^>]*>(?:(?!<\/li>).)*<pre>.*make all.*<\/li>\s*<li[^>]*>(?:<p>)?Ship it/s)
    expect(terminal(text)).toBe("1. Build `<it>`:\n       make all\n2. Ship it.")
  }
})

test("indented code keeps its brackets and its comments", () => {
  for (const page of pages(prose("So:\n\n    # first\n    data[0] = <x>")))
    expect(decoded(page)).toMatch(/<pre><code># first\ndata\[0\] = <x>/)
})

test.each(["`a \\| b`", "`a | b`"])("the cell %s stays one cell, and the next line is no row", (cell) => {
  const text = `| Type | Use |\n|---|--:|\n| ${cell} | <b> |\nVOTE: A`
  for (const page of pages(prose(text))) {
    expect([...page.matchAll(/<td.*?<\/td>/g)].map(([html]) => visible(html))).toEqual(["a | b", "<b>"])
    expect(page).toContain("<p>VOTE: A</p>")
  }
})

test.each([
  "See pkg/__init__.py and __main__ now",
  "Match src/**/*.ts and lib/**/*.js now",
  "It is 2*3*4 or a_b_c",
  "Between ~5ms~10ms",
  "A Promise<void> of data[0]",
  "[a link](http://127.0.0.1/a) ![an image](http://127.0.0.1/b.png) <img src=x>",
])("%s reads as it was written, in prose, in a line and in a cell", (text) => {
  for (const page of [prose(text), line(text), table(["h"], [[text]])].flatMap(pages)) {
    expect(visible(page)).toContain(text)
    expect(page).not.toMatch(/<(?:a|img|em|strong|del)[ >]/)
  }
})

test("lines and headings do not run together, and emphasis stays", () => {
  const text = "## Steps\nFirst **this**, *now*.\nThen 这是**重点**。"
  for (const page of pages(prose(text))) {
    expect(page).toMatch(/Steps(?:<\/strong>)?<\/(?:p|h3)>\s*<p>First <strong>this<\/strong>, <em>now<\/em>\.<br/)
    expect(page).toContain("<strong>重点</strong>")
  }
})

test("a chat gets harmless markdown letter for letter", () => {
  const text = "* one\n* two [x]\n\n|a|b|\n|-|-|\n|`<1>`|2|\n\nSee http://127.0.0.1/a_b.\n\n    code\t<b>"
  expect(toChat([prose(text)])).toBe(`${text}\n`)
})

test("a chat gets an index or a glob as code, since OpenCode would hide its marks", () => {
  expect(toChat([prose("See data[0], string[] and src/**/*.ts. Or [1].")])).toBe(
    "See `data[0]`, `string[]` and `src/**/*.ts`. Or [1].\n",
  )
})

test("a terminal aligns tables in any script, wraps their cells, and lists what is too wide", () => {
  const text = "| 名前 | Note | n |\n|---|---|--:|\n| 日本語 | one two three four five | 5 |\n| b | six | 100 |"
  expect(terminal(text, 28).split("\n")).toEqual([
    "名前    Note               n",
    "──────  ───────────────  ───",
    "日本語  one two three      5",
    "        four five",
    "b       six              100",
  ])
  expect(terminal(text, 16)).toStartWith("名前: 日本語\nNote: one two\nthree four five\nn: 5\n\n")
})

const CODE_PIECES = [
  "x",
  " ",
  "  ",
  "\t",
  "\\",
  "`",
  "*",
  "_",
  "# ",
  "- ",
  "1. ",
  "> ",
  "|",
  "<b>",
  "&amp;",
  "[a](b)",
  "字",
]
const PLACES = [
  ["", ""],
  ["1. Step\n", "   "],
  ["- a\n  - b\n\n", "    "],
  ["> Quoted\n", "> "],
]

function codeIn(markdown) {
  const found = []
  marked.walkTokens(new Lexer().lex(markdown), (token) => token.type === "code" && found.push(token.text))
  return found
}

test("code comes out unchanged, wherever it stands", async () => {
  const codeLine = fc.array(fc.constantFrom(...CODE_PIECES), { maxLength: 6 }).map((pieces) => `${pieces.join("")}x`)
  const lines = fc.array(fc.oneof(codeLine, fc.constant("")), { maxLength: 5 }).map((some) => ["x", ...some, "y"])
  await fc.assert(
    fc.property(
      lines,
      fc.constantFrom(...PLACES),
      fc.constantFrom("", "A <tag>.\n\n"),
      (code, [lead, indent], first) => {
        const text = first + lead + ["````go", ...code, "````"].map((each) => indent + each).join("\n")
        expect(decoded(/<pre><code>(.*)<\/code><\/pre>/s.exec(blocksHtml([prose(text)]))[1])).toBe(code.join("\n"))
        for (const markdown of [toMarkdown([prose(text)]), toChat([prose(text)])]) {
          // In a list, marked itself reads a tab as spaces.
          expect(codeIn(markdown.replaceAll("\t", "→"))).toEqual([code.join("\n").replaceAll("\t", "→")])
        }
        const shown = terminal(text, 20).split("\n").slice(-code.length)
        const margin = shown[0].length - 1
        expect(shown.map((each) => each.slice(margin))).toEqual(code)
      },
    ),
    { seed: 18, numRuns: 600 },
  )
})

const PIECES = [
  ...["\n", "\n\n", " ", "  ", "    ", "\t", "\r", "`", "``", "```", "~~~", "\\", "|", "x", "*", "**", "_", "~"],
  ...["> ", "- ", "1. ", "# ", "## ", "---", "===", "-", "\nVOTE: ", "\n|---|---|\n", "http://a.b/"],
  ...[
    "<img src=x>",
    "<h2>",
    "</blockquote>",
    "<!--",
    "<script ",
    "[a](b)",
    "![a](b)",
    "[a]: b",
    "[a]",
    "![a]",
    "**/x",
    "[0]",
  ],
]

test("no text can add a tag, a disguised link or an image, or swallow what follows it", async () => {
  await fc.assert(
    fc.property(fc.array(fc.constantFrom(...PIECES), { maxLength: 14, size: "max" }), (pieces) => {
      const text = pieces.join("")
      const blocks = [prose(text), line("MID"), line(text), table(["h"], [[text]]), line("END")]
      const files = [blocksHtml(blocks), marked(toMarkdown(blocks)), Bun.markdown.html(toMarkdown(blocks))]
      for (const page of files) expect(page).not.toMatch(/<(?:img|a|h\d|!--|script)[ >]/)
      const chat = marked(toChat(blocks))
      expect(chat).not.toMatch(/<(?:img|!--|script)[ >]|<a href="b"/)
      for (const page of [...files, chat]) expect(page).toMatch(/<p>MID<\/p>.*<p>END<\/p>\n?$/s)
    }),
    {
      seed: 1,
      numRuns: 2500,
      examples: [
        [["<script "]],
        [["-*\t**/x`*<img src=x>"]],
        [["*http://a.b/\\**\nhttp://a.b/*-"]],
        [["\t~~~\n```"]],
        [["# <!--**``<img src=x>"]],
      ],
    },
  )
})

test("escape codes never reach a terminal, and an open fence cannot swallow the tally", () => {
  expect(toChat([prose("a\u001b]0;title\u0007\u001b[2Jb\u009b\u202ec\n```\ncode"), line("END")])).toBe(
    "a]0;titlebc\n```\ncode\n```\n\nEND\n",
  )
})

test("a text too tangled to parse is kept whole, as code", () => {
  for (const text of [`${"> ".repeat(5000)}deep`, `a${" ".repeat(200_000)}b`, "*a ".repeat(5000).trim()])
    expect(visible(blocksHtml([prose(text)]))).toBe(text)
})

test("an excerpt passes over titles and marks, and ends with a sentence", () => {
  expect(excerpt("## Verdict\n\n**Use `pg`.** It is fast. It also has many more virtues.", 30)).toBe(
    "Use `pg`. It is fast.",
  )
  expect(excerpt("## Use MySQL\n\n> Use pg.\n\n### Why\nIt is ~~slow~~ fast.", 99)).toBe(
    "Use MySQL. It is ~~slow~~ fast.",
  )
  for (const title of ["## Non-goals", "**Non-goals**"])
    expect(excerpt(`## Summary\nAdd expiry.\n\n${title}\n\nPersistence.`, 99)).toBe("Add expiry.")
  expect(excerpt("用 PostgreSQL。它很快，而且还有很多别的优点。", 20)).toBe("用 PostgreSQL。")
})
