import { describe, expect, test } from "bun:test"
import { readdirSync } from "node:fs"
import { GITHUB_TOKEN } from "../support/credentials.ts"
import { PNG } from "../support/image.ts"
import { inProcess } from "../support/in-process.ts"
import { commitAll, scratch, write } from "../support/scratch.ts"
import { debater, planning, reviewing } from "../support/scripts.ts"

const CHAT = [
  { role: "user", text: "Lay out two designs for the queue." },
  { role: "tool", text: "TOOL OUTPUT", call: { name: "bash", input: { command: "ls" } } },
  { role: "assistant", text: `<think>MUSING</think>One is polling, and one is push. The token is ${GITHUB_TOKEN}` },
]
const prompts = (t) => [...t.sideCalls, ...t.calls].map(({ prompt }) => prompt)
const numbered = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join("")

describe("the chat", () => {
  test.each(["debate", "discuss", "ricks", "ask", "plan", "advise"])(
    "goes to every turn of a typed %s, masked",
    async (verb) => {
      const t = inProcess({ script: { ricks: reviewing(), debate: debater(), discuss: debater() }[verb] ?? planning() })
      t.history = CHAT
      expect((await t.typed(`${verb} Which of those two?`)).text).toContain("Saw: 2 messages of the chat")
      for (const prompt of prompts(t)) {
        expect(prompt).toMatch(/^<conversation .*may be wrong.*two designs.*one is push/s)
        expect(prompt).not.toMatch(new RegExp(`TOOL OUTPUT|MUSING|${GITHUB_TOKEN}`))
      }
    },
  )

  test("stays out with --no-chat, with chat_tokens 0, and from a tool's call", async () => {
    const t = Object.assign(inProcess(), { history: CHAT })
    await t.typed("debate --no-chat Which?")
    await t.tool("group_discuss", { topic: "Which?" })
    t.settings = { chat_tokens: 0 }
    await t.typed("debate Which?")
    expect([t.calls.length, prompts(t).join()]).toEqual([15, expect.not.stringContaining("two designs")])
  })

  test("is pruned to its budget, keeps a long last answer whole, and fits a small seat", async () => {
    const t = inProcess()
    const designs = `Design A. ${"word ".repeat(1000)}THE MIDDLE ${"word ".repeat(1000)}Design B.`
    const filler = Array.from({ length: 400 }, (_, index) => ({
      role: index % 2 ? "assistant" : "user",
      text: "talk ".repeat(300),
    }))
    t.history = [CHAT[0], ...filler, { role: "user", text: "And so?" }, { role: "assistant", text: designs }]
    await t.typed("debate Which?")
    const { chat } = t.run().input
    expect([chat.text.length <= 18_000, chat.text.includes(designs), chat.text.includes("two designs")]).toEqual([
      true,
      true,
      true,
    ])
    expect((await t.typed("debate --models scripted/small Which?")).exit).toBe(0)
    expect(t.run().input.chat.text.length).toBeLessThan(4000)
  })
})

describe("attachments", () => {
  const files = {
    ".gitignore": "docs/local.yml\n",
    "docs/load.md": numbered(30),
    "docs/deep/more.md": "more",
    "docs/local.yml": "IGNORED",
    "docs/.env": "SECRET=1",
    "docs/logo.png": PNG,
    "a.ts": "a",
    "b.ts": "b",
  }
  const project = (settings) => inProcess({ root: commitAll(scratch(files)), settings })
  const attached = (t) => t.run().input.files.map(({ path }) => path)

  test("a mention attaches a file or its lines, and a slip is reported", async () => {
    const t = project()
    const { text } = await t.typed("debate Is @docs/load.md#10-12 like @a.ts? See @docs/lod.md, me@b.ts and `@b.ts`.")
    expect(t.run().input.files).toEqual([
      { path: "docs/load.md", text: "line 10\nline 11\nline 12", from: 10 },
      { path: "a.ts", text: "a" },
    ])
    expect(text).toContain("@docs/lod.md is no file")
    await t.tool("group_discuss", { topic: "See @docs/local.yml" })
    expect(attached(t)).toEqual([])
  })

  test("a folder and a glob give their open text files, and name the rest", async () => {
    const t = project()
    expect((await t.moot("debate --file docs Which?")).text).toContain(
      "Not attached, being closed to seats or not text: docs/.env, docs/logo.png.",
    )
    expect(attached(t)).toEqual(["docs/deep/more.md", "docs/load.md"])
    await t.moot("debate --file *.ts --file docs/**/m*.md Which?")
    expect(attached(t)).toEqual(["a.ts", "b.ts", "docs/deep/more.md"])
    expect(prompts(t).join()).not.toMatch(/IGNORED|SECRET/)
  })

  test.each([
    ["--file *.py Which?", /\*\.py: it has no text file/],
    ["--file ../* Which?", /outside the project/],
    ["--file docs/load.md#40-50 Which?", /it has 30 lines/],
    ["--file - Which?", /nothing was/],
    ["Is @docs/.env safe?", /may hold secrets/],
  ])("%s is refused before any call", async (line, message) => {
    const t = project()
    await expect(t.typed(`debate ${line}`)).rejects.toThrow(message)
    expect(prompts(t)).toEqual([])
  })

  test.each([
    [["--file", "a.ts", "b.ts", "Which", "one?"], "Which one?"],
    [["Which", "one?", "--file", "a.ts", "b.ts"], "Which one?"],
    [["Which one?", "--file", "a.ts", "b.ts"], "Which one?"],
    [["Compare", "a.ts", "b.ts", "docs/local.yml"], "Compare a.ts b.ts docs/local.yml"],
  ])("a glob that the shell spilt is attached: %j", async (args, topic) => {
    const t = project()
    await t.moot(["debate", ...args])
    expect([t.run().input.topic, attached(t)]).toEqual([topic, ["a.ts", "b.ts"]])
  })

  test("an image goes to the seats that can see, and the result names the others", async () => {
    const t = project({ models: ["scripted/alpha", "scripted/beta"] })
    const { text } = await t.moot("debate --rounds 1 --file docs/logo.png Which?")
    expect(t.calls.map(({ images }) => images.map(({ data }) => data).join())).toEqual([
      PNG.toString("base64"),
      "",
      PNG.toString("base64"),
    ])
    expect(text).toContain("Could not see the image: critic (scripted/beta)")
    t.settings = { models: ["scripted/beta"], judge: "scripted/beta" }
    await expect(t.moot("debate --file docs/logo.png Which?")).rejects.toThrow(/None of the seated models takes images/)
  })
})

test("opening turns get a map of at most 2 kB, without what is closed", async () => {
  const many = Object.fromEntries(
    Array.from({ length: 900 }, (_, index) => [`pkg/p${index % 30}/src/file-${index}.ts`, ""]),
  )
  const files = { ...many, "src/a.ts": "", ".env": "", ".gitignore": "dist\n", "dist/out.js": "", "private/x.md": "" }
  const t = inProcess({
    root: commitAll(scratch(files)),
    catalog: { readRules: [{ pattern: "private/*", effect: "deny" }] },
  })
  await t.moot("debate Which?")
  const maps = t.calls.map(({ prompt }) => /<project-files>.*<\/project-files>/s.exec(prompt)?.[0])
  expect(maps.map(Boolean)).toEqual([true, true, false, false, false])
  expect([
    maps[0].length <= 2000,
    /\nsrc\/a\.ts\n/.test(maps[0]),
    /pkg\/p29\//.test(maps[0]),
    /\.env|dist|private/.test(maps[0]),
  ]).toEqual([true, true, true, false])
})

test("the seats' tool calls are logged, and the result counts the files that they read", async () => {
  const script = async (call) => {
    await call.reader?.call("moot_read", { path: "a.ts" })
    await call.reader?.call("moot_read", { path: ".env" })
    await call.reader?.call("moot_grep", { pattern: GITHUB_TOKEN })
    return debater()(call)
  }
  const t = inProcess({ script, files: { "a.ts": "a", ".env": "X=1" } })
  expect((await t.moot("debate Which?")).text).toContain("the seats read 1 file")
  expect(t.run().turns.get("round/1/critic").attempts[0].calls).toMatchObject([
    { tool: "moot_read", file: "a.ts" },
    { tool: "moot_read", input: '{"path":".env"}' },
    { tool: "moot_grep", input: '{"pattern":"[redacted]"}' },
  ])
})

test("--dry-run shows seats, parts and a price for every verb, and leaves no trace", async () => {
  const t = inProcess({
    root: write(commitAll(scratch()), { "a.ts": "a" }),
    settings: { models: ["scripted/alpha", "scripted/beta"] },
  })
  t.history = CHAT
  for (const verb of ["debate", "discuss", "ricks", "ask", "plan", "lab", "review", "advise"]) {
    const { text, json } = await t.typed(`${verb} --dry-run --file a.ts Which?`)
    expect(text).toMatch(/scripted\/.*The chat, 2 messages.*File a\.ts.*About \$0\.\d+ to \$/s)
    expect(json().price.low).toBeLessThan(json().price.high)
  }
  expect([prompts(t), readdirSync(t.root).sort()]).toEqual([[], [".git", "a.ts"]])
  await t.moot("debate Which?")
  expect((await t.json("fork --dry-run")).requests.low).toBe(1)
  expect((await t.json("followup --dry-run Why?")).requests.low).toBe(3)
  expect([t.calls.length, (await t.json("list")).length]).toEqual([5, 1])
})

test("--web gives one turn the topic alone, and every other turn its brief and its pages", async () => {
  const script = (call) => {
    call.web?.record("webfetch", { url: "http://127.0.0.1/dead" }, null)
    return call.web ? `Brief: ${call.web.record("webfetch", { url: "http://127.0.0.1/a" }, "a fact")}` : debater()(call)
  }
  const t = Object.assign(inProcess({ script, files: { "a.ts": "FILE TEXT", "AGENTS.md": "RULES" } }), {
    history: CHAT,
  })
  const { text } = await t.typed("debate --web --file a.ts Which?")
  const [first, ...rest] = t.calls
  expect([first.reader, first.system + first.prompt]).toEqual([
    null,
    expect.not.stringMatching(/FILE TEXT|two designs|RULES|a\.ts/),
  ])
  expect(
    rest.map(({ web, prompt }) => !web && /Brief: a fact.*fetched: http:\/\/127\.0\.0\.1\/a\n/s.test(prompt)),
  ).toEqual(Array(5).fill(true))
  expect(text).toContain("## Web sources\n\n- http://127.0.0.1/a\n\n")
  await t.moot("fork --at 1")
  expect(t.calls.filter(({ web }) => web)).toHaveLength(1)
  await expect(t.tool("group_discuss", { topic: "x", web: true })).rejects.toThrow(/unknown key/)
  await expect(inProcess({ catalog: { webRules: [] } }).moot("ask --web Which?")).rejects.toThrow(/rules allow neither/)
})
