import { expect, test } from "bun:test"
import { citedIn } from "../../lib/replies/citations.ts"
import { GITHUB_TOKEN } from "../support/credentials.ts"
import { inProcess } from "../support/in-process.ts"
import { commitAll, scratch, write } from "../support/scratch.ts"
import { debater } from "../support/scripts.ts"

const files = {
  ".gitignore": "local.yml\n",
  "src/pool.ts": Array.from({ length: 50 }, (_, index) => `pool ${index + 1}`).join("\n"),
  "src/token.ts": `const token = "${GITHUB_TOKEN}"`,
  "a/index.ts": "one",
  "b/index.ts": "two",
  "local.yml": "IGNORED",
  ".env": "SECRET=1",
}

function citing(text, settings) {
  const script = (call) => (call.key === "round/1/advocate" ? `${text}\n` : "") + debater()(call)
  return inProcess({ root: commitAll(scratch(files)), script, settings })
}

test.each([
  ["See `src/a.ts:12`, (b.py:3-9) and **c.go#L4**.", ["src/a.ts", "b.py", "c.go"]],
  ["见src/池.ts:12。Makefile:3, app/[id]/page.tsx:7", ["src/池.ts", "Makefile", "app/[id]/page.tsx"]],
  ["http://a.b/c.ts:80 db.example.com:5432 127.0.0.1:80 localhost:3000 node:18 redis:7.2 at 12:30, u@h.de:22", []],
])("the citations in %s", (text, paths) => expect(citedIn(text).map(({ path }) => path)).toEqual(paths))

test("later rounds and the judge get the cited lines, and the result flags what leads nowhere", async () => {
  const t = citing("See pool.ts:20, src/pool.ts:90, src/gone.ts:1, local.yml:1, .env:1, index.ts:1 and src/token.ts:1.")
  const { text } = await t.moot("debate Which?")
  for (const { prompt } of t.calls.slice(2)) {
    expect(prompt).toContain("src/pool.ts\n19: pool 19\n20: pool 20\n21: pool 21\n")
    expect(prompt).toContain("src/pool.ts:90 leads nowhere: the file has 50 lines.")
    expect(prompt).not.toMatch(new RegExp(`IGNORED|SECRET|pool 22|${GITHUB_TOKEN}`))
  }
  expect(text).toContain("src/gone.ts:1, cited by advocate: seats can read no such file")
  expect(t.summary().broken_citations.map(({ place }) => place)).toEqual([
    "src/pool.ts:90",
    "src/gone.ts:1",
    "local.yml:1",
    ".env:1",
  ])
})

test("the lines stay within a budget, and a fork gets them as they were", async () => {
  const t = citing(Array.from({ length: 300 }, (_, index) => `src/pool.ts:${index + 1}-400`).join(" "))
  await t.moot("debate Which?")
  const evidence = ({ prompt }) => /<cited-lines.*<\/cited-lines>/s.exec(prompt)[0]
  expect(evidence(t.calls.at(-1)).length).toBeLessThan(4700)
  write(t.root, { "src/pool.ts": "changed" })
  await t.moot("fork")
  expect(evidence(t.calls.at(-1))).toBe(evidence(t.calls.at(-2)))
})

test("where seats may not read the project, a citation reads only what is attached", async () => {
  const t = citing("See src/pool.ts:20 and a/index.ts:1.", { seat_tools: "never" })
  await t.moot("debate --file a/index.ts Which?")
  expect([t.calls.at(-1).prompt.includes("pool 20"), t.calls.at(-1).prompt.includes("1: one")]).toEqual([false, true])
})
