import { Database } from "bun:sqlite"
import { expect, test } from "bun:test"
import { readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { logPath } from "../../lib/log/database.ts"
import { inProcess } from "../support/in-process.ts"
import { until } from "../support/scratch.ts"
import { debater, planning } from "../support/scripts.ts"

/** Changes the file as a disk fault or a newer version would, past the triggers. */
function tamper(t, sql) {
  using db = new Database(logPath(t.root))
  db.run(
    `DROP TRIGGER events_never_change; DROP TRIGGER events_go_only_with_their_run; DROP TRIGGER texts_stay_while_used; ${sql}`,
  )
  db.run("INSERT OR IGNORE INTO stale_runs VALUES (2); INSERT OR IGNORE INTO unsearchable_runs VALUES (2)")
}

test.each([
  ["broken JSON in its first event", "UPDATE events SET data = '{' WHERE run = 2 AND seq = 1"],
  ["an unknown event", "UPDATE events SET type = 'turn.eaten' WHERE run = 2 AND seq = 3"],
  ["an unknown reading", `UPDATE events SET data = replace(data, '"ballot"', '"wager"') WHERE run = 2`],
  ["an unknown protocol", `UPDATE events SET data = replace(data, '"discuss"', '"auction"') WHERE run = 2`],
  ["a missing event", "DELETE FROM events WHERE run = 2 AND seq = 4"],
  ["no events", "DELETE FROM events WHERE run = 2"],
  ["a missing text", "DELETE FROM texts WHERE body LIKE 'Doomed%'"],
])("a run with %s is marked, reported, can be forgotten, and harms no other", async (_, sql) => {
  const t = inProcess()
  const sound = await t.json("debate Which database?")
  const { id } = await t.json(`debate ${"Doomed ".repeat(20)}`)
  tamper(t, sql)

  expect((await t.json("list")).map(({ status }) => status)).toEqual(["unreadable", "finished"])
  expect(await t.moot("doctor")).toMatchObject({ exit: 1, text: expect.stringContaining(`moot forget ${id}`) })
  await expect(t.moot("show")).rejects.toThrow(`Run ${id} cannot be read`)
  expect(await t.json("search verdict")).toMatchObject([{ id: sound.id }])
  expect((await t.moot("stats")).text).toContain("scripted/lead")
  expect((await t.moot("stop")).text).toBe("No run is going.\n")
  t.script = planning()
  for (const workflow of ["plan", "revise"]) expect((await t.moot(`lab --workflow ${workflow} x`)).exit).toBe(0)
  await t.moot(`forget ${id}`)
  expect([(await t.moot("doctor")).exit, t.summary(sound.id)]).toEqual([0, sound])
})

test("a run whose log is deleted under it goes whole into a new one", async () => {
  const t = inProcess()
  t.script = (call) => {
    if (call.key === "round/2/critic") rmSync(join(t.root, ".moot"), { recursive: true })
    return debater()(call)
  }
  const result = await t.json("debate Which?")
  expect([result.status, t.summary(result.id)]).toEqual(["finished", result])
})

test("where SQLite does not know the word index's options, only search is lost", async () => {
  const t = inProcess()
  const { id } = await t.json("debate Which?")
  // An option that no SQLite knows fails as `contentless_delete` does before 3.43.
  const file = readFileSync(logPath(t.root), "latin1")
  writeFileSync(logPath(t.root), file.replaceAll("contentless_delete", "contentless_future"), "latin1")
  expect((await t.json("debate Again?")).status).toBe("finished")
  expect([(await t.json("list")).length, (await t.json("stats")).runs]).toEqual([2, 2])
  await expect(t.moot("search Which")).rejects.toThrow(/Search needs SQLite 3\.43/)
  expect(await t.json(`forget ${id}`)).toEqual({ id, wiped: false })
})

test("a running run cannot be forgotten, and no export overwrites the log", async () => {
  const t = inProcess({ script: () => new Promise(() => {}) })
  const going = t.moot("debate Which?")
  await until(() => t.calls.length)
  await expect(t.moot("forget last")).rejects.toThrow(/is running/)
  t.stop.abort()
  await going
  symlinkSync(logPath(t.root), join(t.root, "link.md"))
  for (const out of [".moot/log.db", ".moot/log.db-journal", "link.md"])
    await expect(t.moot(`export --out ${out}`)).rejects.toThrow(/names the log itself/)
  expect(t.summary().status).toBe("paused")
})
