import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import expected from "../fixtures/format-1.json"
import { table } from "../support/table.ts"

/* The fixture was written by the first version. Never write it again: every later version must open it whole. */

const opened = () =>
  table({ files: { ".moot/log.db": readFileSync(join(import.meta.dir, "../fixtures/format-1.db")) } })

test("a log of format 1 opens whole, and every run in it exports", async () => {
  const t = opened()
  const runs = (await t.json("list")).map(({ id }) => {
    const { events, ending } = t.run(id)
    const texts = JSON.stringify(events.map(({ prompt, outcome }) => [prompt?.join(""), outcome?.text]))
    return { id, events: events.length, outcome: ending?.outcome ?? null, texts: Bun.SHA256.hash(texts, "hex") }
  })
  expect(runs).toEqual(expected)
  for (const { id } of runs)
    for (const format of ["md", "html", "json", "jsonl"])
      expect((await t.moot(`export ${id} --format ${format}`)).text).toContain(id)
  expect([(await t.json("search OAuth")).length, (await t.json("stats")).runs]).toEqual([3, expected.length])
})

test("its paused run resumes", async () => expect((await opened().json("resume")).outcome).toBe("consensus"))
