import { expect, test } from "bun:test"
import { chmodSync, existsSync } from "node:fs"
import { join } from "node:path"
import { Log } from "../../lib/log/log.ts"
import { REPO, scratch } from "../support/scratch.ts"
import { start } from "../support/shell.ts"
import { table } from "../support/table.ts"

const WRITER = [process.execPath, join(REPO, "tests/support/writer.ts")]

test("eight processes write one log at once, from its creation on", async () => {
  const root = scratch()
  const writers = await Promise.all(Array.from({ length: 8 }, () => start([...WRITER, root, "5"])))
  expect(writers.map(({ err, code }) => [err, code])).toEqual(Array(8).fill(["", 0]))
  using log = new Log(root)
  expect(log.ids().filter((id) => log.read(id).ending)).toHaveLength(40)
  expect(log.faults()).toEqual([])
})

test("a full disk gives a clear error, and the run resumes once there is room", async () => {
  const t = table()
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
