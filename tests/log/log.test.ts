import { Database } from "bun:sqlite"
import { expect, test } from "bun:test"
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { runLine } from "../../lib/commands/dispatch.ts"
import { Log } from "../../lib/log/log.ts"
import { inProcess } from "../support/in-process.ts"
import { commitAll, git } from "../support/scratch.ts"
import { debater } from "../support/scripts.ts"

async function withRun(options) {
  const t = inProcess(options)
  await t.moot("debate Which?")
  return Object.assign(t, { path: join(t.root, ".moot/log.db") })
}

test("the log is private, and git ignores it", async () => {
  const t = inProcess()
  commitAll(t.root)
  await t.moot("debate Which?")
  expect(statSync(join(t.root, ".moot/log.db")).mode & 0o777).toBe(0o600)
  expect(git(t.root, "status", "--porcelain")).toBe("")
})

test("reading creates nothing", async () => {
  const t = inProcess()
  expect((await t.moot("list")).text).toContain("No runs yet")
  await expect(t.moot("show")).rejects.toThrow(/No such run/)
  expect(existsSync(join(t.root, ".moot"))).toBe(false)
})

test("SQLite itself refuses to change or delete what is recorded", async () => {
  using db = new Database((await withRun()).path)
  const changes = [
    "UPDATE events SET at = 0",
    "DELETE FROM events",
    "INSERT OR REPLACE INTO events SELECT * FROM events",
    "UPDATE texts SET body = ''",
    "DELETE FROM texts",
  ]
  for (const sql of changes) expect(() => db.run(sql)).toThrow(/append-only/)
})

test("a turn records its exact prompt and raw reply, whatever characters they hold", async () => {
  const odd = "\u00001 <think>x</think> \u0000 😀 '; DROP TABLE events; --\n"
  const t = await withRun({ script: (call) => odd + debater()(call) })
  const { events, turns } = t.run()
  expect(events.filter(({ type }) => type === "turn.started").map(({ prompt }) => prompt.join(""))).toEqual(
    [...t.sideCalls, ...t.calls].map(({ prompt }) => prompt),
  )
  expect(turns.get("verdict/moderator").outcome.text).toStartWith(odd)
})

test("an attachment is stored once, however many prompts hold it", async () => {
  const t = inProcess({ files: { "a.txt": crypto.getRandomValues(new Uint8Array(50_000)).toHex() } })
  await t.moot("debate --file a.txt Which?")
  expect(t.calls.every(({ prompt }) => prompt.length > 100_000)).toBe(true)
  expect(statSync(join(t.root, ".moot/log.db")).size).toBeLessThan(250_000)
})

test("a run is named by its id, a unique prefix or last", async () => {
  const t = await withRun()
  using log = new Log(t.root)
  const [first] = log.events(t.run().id)
  for (const id of ["zzzz01", "zzzz02"]) log.append(id, [first])
  expect([log.resolve("zzzz01"), log.resolve("last")]).toEqual(["zzzz01", "zzzz02"])
  expect(() => log.resolve("zz")).toThrow(/any of these runs: zzzz01, zzzz02/)
  expect(() => log.resolve("%")).toThrow(/No such run/)
})

test("forget takes a run's own texts out of the file, and keeps shared ones", async () => {
  const shared = "A shared attachment, long enough to be stored apart from the events that use it."
  const t = inProcess({ files: { "a.txt": shared } })
  const kept = await t.json("debate --file a.txt Which?")
  using _openElsewhere = new Log(t.root)
  await t.moot(`debate --file a.txt --option WALRUS-SHORT --option other ${"WALRUS-LONG ".repeat(2000)}`)
  await t.moot("forget last")
  const bytes = readdirSync(join(t.root, ".moot")).map((name) => readFileSync(join(t.root, ".moot", name), "latin1"))
  expect(bytes.join("")).not.toMatch(/walrus/i)
  expect(t.run().id).toBe(kept.id)
  expect(t.run().input.files[0].text).toBe(shared)
  await expect(t.moot("forget")).rejects.toThrow(/Name the run/)
})

test.each([
  [
    "from a newer version",
    /format 99, from a newer/,
    (path) => {
      using db = new Database(path)
      db.run("PRAGMA user_version = 99")
    },
  ],
  [
    "that is no database",
    /is damaged/,
    (path) => writeFileSync(path, "not a database, but long enough to have a header".repeat(9)),
  ],
  ["that was cut short", /is damaged/, (path) => writeFileSync(path, readFileSync(path).subarray(0, 9000))],
])("a log %s gives a clear error, costs nothing and is left as it is", async (_, message, spoil) => {
  const t = await withRun()
  spoil(t.path)
  const before = readFileSync(t.path)
  t.calls.length = 0
  for (const line of ["list", "debate Again?"]) await expect(t.moot(line)).rejects.toThrow(message)
  expect(t.calls).toEqual([])
  expect(readFileSync(t.path).equals(before)).toBe(true)
})

test("replay gives every turn, stops at --until, and --speed prints as it goes", async () => {
  const t = await withRun()
  expect((await t.moot("replay")).text.match(/^### /gm)).toHaveLength(6)
  expect((await t.moot("replay --until 7")).text.match(/^### .*/gm)).toEqual([
    "### Sides: clerk",
    "### Round 1, opening: advocate",
    "### Round 1, opening: critic",
  ])
  await expect(t.moot("replay --until 999")).rejects.toThrow(/has only \d+ events/)
  const printed = []
  await runLine("replay --speed 1000", { ...t.context(), print: (text) => printed.push(text) })
  expect(printed.length).toBeGreaterThan(5)
  expect(printed.join("")).toBe((await t.moot("replay")).text)
})
