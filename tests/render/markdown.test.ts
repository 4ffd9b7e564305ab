import { expect, test } from "bun:test"
import * as fc from "fast-check"
import { line, prose, table as tableBlock } from "../../lib/render/blocks.ts"
import { toChat, toMarkdown } from "../../lib/render/markdown.ts"
import { inProcess } from "../support/in-process.ts"
import { debater } from "../support/scripts.ts"

const html = (blocks) => Bun.markdown.html(toMarkdown(blocks))

test("the export has the summary, stats, the tally by round and every turn whole", async () => {
  const t = inProcess({ script: debater(3), settings: { termination: { enable_stalemate_detection: false } } })
  await t.moot("debate Which?")
  const { text } = await t.moot("export")
  expect(text.match(/^## .*/gm)).toEqual([
    "## Verdict",
    "## Tally",
    "## Run",
    "## Stats",
    "## Tally by round",
    "## Timeline",
  ])
  expect(text).toContain("| Choice | Round 1 | Round 2 | Round 3 |")
  expect(text).toContain("| scripted/lead | 8 | 0 | 800 | 80 |")
  expect(text.match(/^> (advocate|critic) argues in round \d/gm)).toHaveLength(6)
})

test("a reply keeps its emphasis, lists and code", () => {
  const page = html([prose("Use **this**: `a<b>`\n\n- one\n\n```ts\nconst x = <T>[1]\n```")])
  expect(page).toMatch(/<strong>this<\/strong>.*<code>a&lt;b&gt;<\/code>.*<li>one<\/li>.*const x = &lt;T&gt;\[1\]/s)
})

test("no text can add a tag, link, image or heading, or leave its quote", () => {
  const piece = fc.constantFrom(
    ...[
      "\n",
      "\n\n",
      " ",
      "  ",
      "    ",
      "\t",
      "`",
      "``",
      "```",
      "~~~",
      "\\",
      "|",
      "> ",
      "- ",
      "1. ",
      "# ",
      "## ",
      "---",
      "===",
      "-",
      "x",
      "\r",
    ],
    ...[
      "<img src=x>",
      "<h2>",
      "</blockquote>",
      "<!--",
      "[a](b)",
      "![a](b)",
      "[a]: b",
      "[a]",
      "\nVOTE: ",
      "\n|---|---|\n",
    ],
  )
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 14, size: "max" }), (pieces) => {
      const text = pieces.join("")
      const page = html([prose(text), line(text), tableBlock(["h"], [[text]]), line("END")])
      expect(page).not.toMatch(/<(?:img|a|h\d|!--)[ >]/)
      expect(page).toEndWith("<p>END</p>\n")
    }),
    { seed: 1, numRuns: 4000 },
  )
})

test("escape codes never reach a terminal, and an open fence cannot swallow the tally", () => {
  expect(toChat([prose("a\u001b]0;title\u0007\u001b[2Jb\u009b\u202ec\n```\ncode"), line("END")])).toBe(
    "a]0;titlebc\n```\ncode\n```\n\nEND\n",
  )
})

test("a decision record has the options, the reasons and the dissent, and chooses nothing after a split", async () => {
  const t = inProcess({ script: debater(99), settings: { consensus: { threshold: 0.6 } } })
  await t.moot("debate --agents advocate,critic,reviewer Which database?")
  const { text } = await t.moot("export --format adr")
  expect(Bun.YAML.parse(text.split("---")[1])).toMatchObject({ status: "proposed", consulted: { length: 3 } })
  expect(text.match(/^## .*/gm).join()).toBe(
    "## Context and Problem Statement,## Considered Options,## Decision Outcome,## Pros and Cons of the Options,## More Information",
  )
  expect(text).toMatch(/Chosen option: "Use PostgreSQL".*### Use MySQL\s+Argued by critic.*### Dissent\s+- critic/s)
  await t.moot("debate Which database?")
  expect((await t.moot("export --format adr")).text).toContain("No option was chosen")
})
