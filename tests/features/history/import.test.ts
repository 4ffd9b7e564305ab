import { expect, test } from "bun:test"
import { hostname } from "node:os"
import { Log } from "../../../lib/log/log.ts"
import { thisProcess } from "../../../lib/log/owner.ts"
import { failing, inProcess } from "../../support/in-process.ts"
import { debater } from "../../support/scripts.ts"

const source = inProcess()
await source.moot("debate Which?")
const exported = (await source.moot("export --format jsonl")).text
const lines = exported.trimEnd().split("\n")
const changed = (index, change) =>
  lines.with(index, JSON.stringify({ ...JSON.parse(lines[index]), ...change })).join("\n")

test("an exported run replays elsewhere, however the file was saved, and names no machine", async () => {
  const t = inProcess({ files: { "run.jsonl": `\uFEFF${exported.replaceAll("\n", "\r\n")}\r\n` } })
  await t.moot("import run.jsonl")
  expect(t.summary()).toEqual(source.summary())
  expect((await t.moot("replay")).text).toStartWith((await source.moot("replay")).text)
  expect(exported).not.toContain(JSON.stringify(hostname()))
  await expect(t.moot("import run.jsonl")).rejects.toThrow(/already in the log/)
})

test.each([
  ["", /is empty/],
  [exported.slice(0, -20), new RegExp(`:${lines.length}: not a line`)],
  [lines.toSpliced(2, 1).join("\n"), /:3: expected event 3/],
  [changed(0, { run: "../../x" }), /:1: run: expected a run id/],
  [changed(0, { format: 99 }), /newer opencode-moot/],
  [changed(1, { type: "turn.eaten" }), /:2: type/],
  [changed(1, { at: 9e15 }), /:2: at/],
  [changed(1, { run: "other" }), /second run/],
])("bad file %# is refused whole, with its line", async (content, message) => {
  const t = inProcess({ files: { "run.jsonl": content } })
  await expect(t.moot("import run.jsonl")).rejects.toThrow(message)
  expect(await t.json("list")).toEqual([])
})

test("an imported run brings no process, tools or models of its own", async () => {
  const theirs = inProcess({
    script: (call) => (call.round === 2 ? failing() : debater()(call)),
    settings: { seat_tools: "always", models: ["scripted/delta"] },
  })
  await theirs.moot("debate Which?")
  const claimed = (await theirs.moot("export --format jsonl")).text.replace(
    '"owner":null',
    `"owner":${JSON.stringify(thisProcess())}`,
  )
  const t = inProcess({ files: { "run.jsonl": claimed.split("\n").slice(0, 7).join("\n") } })
  expect((await t.json("import run.jsonl")).status).toBe("paused")
  await expect(t.moot("resume")).rejects.toThrow(/only replays/)
  using log = new Log(t.root)
  log.append(t.run().id, [{ type: "run.paused", reason: "stopped", detail: "", seq: 9, at: 0 }])
  await expect(t.moot("resume")).rejects.toThrow(/only replays/)
  await expect(t.moot("fork")).rejects.toThrow(/scripted\/delta, which is not among your models/)
  expect((await t.json("fork --seat advocate=scripted/beta --seat critic=scripted/beta")).status).toBe("finished")
  expect(t.calls.filter(({ reader, model }) => reader || model === "delta")).toEqual([])
})
