import { Database } from "bun:sqlite"
import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { logPath } from "../../lib/log/database.ts"
import expected from "../fixtures/format-1.json"
import second from "../fixtures/format-2.json"
import reviews from "../fixtures/format-2-reviews.json"
import { inProcess } from "../support/in-process.ts"
import { codeReviewing } from "../support/scripts.ts"

/* Each fixture was written by the version that brought its format. Never write one again: every later version must open it whole. */

const opened = (format = 1) =>
  inProcess({ files: { ".moot/log.db": readFileSync(join(import.meta.dir, `../fixtures/format-${format}.db`)) } })

async function expectWhole(t, known) {
  const runs = (await t.json("list")).map(({ id }) => {
    const { events, ending } = t.run(id)
    const texts = JSON.stringify(events.map(({ prompt, outcome }) => [prompt?.join(""), outcome?.text]))
    return { id, events: events.length, outcome: ending?.outcome ?? null, texts: Bun.SHA256.hash(texts, "hex") }
  })
  expect(runs).toEqual(known)
  for (const { id } of runs)
    for (const format of ["md", "html", "json", "jsonl"])
      expect((await t.moot(`export ${id} --format ${format}`)).text).toContain(id)
}

test("a log of format 1 opens whole, and every run in it exports", async () => {
  const t = opened()
  await expectWhole(t, expected)
  expect([(await t.json("search OAuth")).length, (await t.json("stats")).runs]).toEqual([3, expected.length])
})

test("its paused run resumes", async () => expect((await opened().json("resume")).outcome).toBe("consensus"))

test("its review keeps its findings, and its finished runs fork", async () => {
  const t = opened()
  expect((await t.json("show 8d8992e1")).findings).toMatchObject([{ state: "confirmed", blocks: true }])
  expect((await t.json("fork b3273ba9")).status).toBe("finished")
})

test("a jsonl export of format 1 imports whole", async () => {
  const text = readFileSync(join(import.meta.dir, "../fixtures/format-1.jsonl"), "utf8")
  const t = inProcess({ files: { "run.jsonl": text } })
  await t.moot("import run.jsonl")
  const events = (lines) =>
    lines
      .trim()
      .split("\n")
      .map((line) => ({ ...JSON.parse(line), format: 0 }))
  expect(events((await t.moot("export --format jsonl")).text).slice(0, -1)).toMatchObject(events(text))
  expect(t.summary()).toEqual(opened().summary("8d8992e1"))
})

test("a migrated log has the same tables as a new one", async () => {
  const tablesOf = async (t) => {
    await t.moot("debate Which?")
    using db = new Database(logPath(t.root))
    return db
      .query("SELECT name, sql FROM sqlite_master ORDER BY name")
      .all()
      .map(({ name, sql }) => [name, sql?.replace(/\s+/g, " ")])
  }
  expect(await tablesOf(opened())).toEqual(await tablesOf(inProcess()))
})

test("a log of format 2 opens whole, exports, and goes on", async () => {
  const t = opened(2)
  await expectWhole(t, second)
  expect((await t.json("resume")).outcome).toBe("consensus")
})

test("its later and dismissed reviews keep their findings, and its paused review goes on", async () => {
  const files = { ".moot/log.db": readFileSync(join(import.meta.dir, "../fixtures/format-2-reviews.db")) }
  const t = inProcess({ files, script: codeReviewing({}, "EVIDENCE: users.js:4\nCHECK: confirmed") })
  for (const { findings, ...review } of reviews) {
    const shown = await t.json(`show ${review.id}`)
    const withTitles = shown.findings.map(({ members, ...finding }) => ({
      ...finding,
      titles: members.map(({ title }) => title),
    }))
    expect({ ...shown, findings: withTitles }).toMatchObject({ ...review, findings })
  }
  expect((await t.json("resume")).status).toBe("finished")
})
