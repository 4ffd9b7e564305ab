import { expect, test } from "bun:test"
import { chmodSync, existsSync, readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import { logPath } from "../../lib/log/database.ts"
import { inProcess } from "../support/in-process.ts"
import { runsOf } from "../support/real-host.ts"
import { REPO, scratch, until } from "../support/scratch.ts"
import { moot, start } from "../support/shell.ts"

const WRITER = [process.execPath, join(REPO, "tests/support/writer.ts")]

test("eight processes write one log at once, from its creation on", async () => {
  const root = scratch()
  const writers = await Promise.all(Array.from({ length: 8 }, () => start([...WRITER, root, "5"])))
  expect(writers.map(({ err, code }) => [err, code])).toEqual(Array(8).fill(["", 0]))
  using runs = runsOf(root)
  const { log } = runs
  expect(log.ids().filter((id) => runs.read(id).ending)).toHaveLength(40)
  expect(log.faults()).toEqual([])
})

test("a full disk gives a clear error, and the run resumes once there is room", async () => {
  const t = inProcess()
  const first = await t.json("debate Which?")
  // A limit on file size stands in for the disk: writes past it fail in the same way.
  const { out, err } = await start([
    "sh",
    "-c",
    'trap "" XFSZ; ulimit -f 600; exec "$@"',
    "sh",
    ...WRITER,
    t.root,
    "1",
    "40000",
  ])
  expect(out + err).toMatch(/the disk is full or failing.*Recorded turns are safe/)
  expect(t.summary(first.id)).toEqual(first)
  expect(t.summary().status).toBe("paused")
  expect((await t.json("resume")).status).toBe("finished")
})

test("a read-only folder gives a clear error before any spending", async () => {
  const root = scratch()
  chmodSync(join(root, ".."), 0o755)
  chmodSync(root, 0o555)
  // Root may write anywhere, so the writer gives that up.
  const { out, err } = await start([...WRITER, root, "1", "0", ...(process.getuid() === 0 ? ["65534"] : [])])
  chmodSync(root, 0o755)
  expect([out, existsSync(join(root, ".moot"))]).toEqual(["0 calls\n", false])
  expect(err).toMatch(/read-only or not yours/)
})

const FORMAT_1 = readFileSync(join(REPO, "tests/fixtures/format-1.db"))

test("eight processes that open an old log together all find it whole", async () => {
  const root = scratch({ ".moot/log.db": FORMAT_1 })
  const readers = await Promise.all(Array.from({ length: 8 }, () => moot(root, ["list", "--json"])))
  expect(readers.map(({ out, err }) => [JSON.parse(out || "[]").length, err])).toEqual(Array(8).fill([10, ""]))
})

test("a migration that is killed midway leaves the old format, and the next opening takes it again", async () => {
  const root = scratch({ ".moot/log.db": FORMAT_1 })
  // This step changes the tables, spills to disk, and then never ends.
  const step = `ALTER TABLE runs ADD COLUMN protocol TEXT; CREATE TABLE spill AS
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT randomblob(1000) FROM n WHERE i < 9000 OR i < 0`
  const program = `import { Database } from "bun:sqlite"
    import { migrate } from ${JSON.stringify(join(REPO, "lib/log/schema.ts"))}
    const db = new Database(".moot/log.db")
    db.run("PRAGMA journal_mode = DELETE")
    migrate(db, ["", ${JSON.stringify(step)}])`
  const migrating = start([process.execPath, "-e", program], { cwd: root })
  await until(() => statSync(logPath(root)).size > 2_000_000)
  migrating.child.kill("SIGKILL")
  await migrating
  expect(
    JSON.parse((await moot(root, ["list", "--json"])).out).filter(({ status }) => status !== "unreadable"),
  ).toHaveLength(10)
  expect(statSync(logPath(root)).size).toBeLessThan(1_000_000)
})

test("a log that cannot be written, of an old format too, is listed, searched and exported, and stays as it is", async () => {
  const root = scratch({ ".moot/log.db": FORMAT_1 })
  chmodSync(join(root, ".."), 0o755)
  for (const path of [logPath(root), join(root, ".moot"), root]) chmodSync(path, 0o555)
  const program = `import { inProcess } from ${JSON.stringify(join(REPO, "tests/support/in-process.ts"))}
    const t = inProcess({ root: ${JSON.stringify(root)} })
    const lines = ["list", "search OAuth", "stats", "export", "forget last", "resume"]
    // Every handler is loaded first, since the user that it changes to may not be able to read the checkout.
    for (const line of lines) await inProcess().moot(line).catch(() => {})
    if (process.getuid() === 0) process.setuid(65534)
    const said = (line) => t.moot(line).then(({ text }) => text.length > 200, ({ message }) => /read-only/.test(message) ? "read-only" : message)
    for (const line of lines) console.log(await said(line))`
  const TMPDIR = scratch()
  chmodSync(TMPDIR, 0o777)
  const { out } = await start([process.execPath, "-e", program], { env: { TMPDIR } })
  for (const path of [join(root, ".moot"), root]) chmodSync(path, 0o755)
  expect(out.trim().split("\n")).toEqual(["true", "true", "true", "true", "read-only", "read-only"])
  expect(readFileSync(logPath(root)).equals(FORMAT_1)).toBe(true)
})
