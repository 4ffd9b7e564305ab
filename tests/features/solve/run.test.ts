import { expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { runLine } from "../../../lib/commands/dispatch.ts"
import { findUsualCommand } from "../../../lib/features/solve/testing/command.ts"
import { Log } from "../../../lib/log/log.ts"
import { failing } from "../../support/in-process.ts"
import { scratch, write } from "../../support/scratch.ts"
import { planning } from "../../support/scripts.ts"
import { generateTask, solving } from "../../support/solving.ts"

const task = generateTask()
const writeAll = async (use, files) => {
  for (const [path, content] of Object.entries(files)) await use("write", { path, content })
}

test.each([
  ["no-such-program", "exit 127"],
  ["npm test", "package.json"],
  ["echo (", "syntax error"],
  ["sleep 9", "sandbox.timeout_ms"],
])("the test command %j refuses the task before any spending", async (command, cause) => {
  const t = solving(task, ["right"], { settings: { sandbox: { timeout_ms: command === "sleep 9" ? 100 : 60_000 } } })
  await expect(t.solve(`--test "${command}"`)).rejects.toThrow(cause)
  expect([t.calls, existsSync(join(t.root, ".moot"))]).toEqual([[], false])
})

test("the usual command is found and shown, and a dry run runs nothing", async () => {
  const usual = (files) => findUsualCommand(scratch(files), { PATH: "" })
  const placeholder = { "package.json": { scripts: { test: 'echo "Error: no test specified" && exit 1' } } }
  expect([placeholder, { "go.mod": "" }, { Makefile: "test:\n" }].map(usual)).toEqual([
    undefined,
    "go test ./...",
    "make test",
  ])

  const t = solving(task, ["right"], { settings: { sandbox: {} } })
  await expect(t.solve()).rejects.toThrow("No test command")
  write(t.root, { "package.json": { scripts: { test: "no-such-program" } } })
  expect((await t.solve("--dry-run")).notices).toEqual([
    expect.stringContaining("`npm test`, this project's usual one"),
  ])
})

test("only the user starts it", async () => {
  const t = solving(task, ["right"])
  await expect(runLine("solve It", { ...t.context(), isModelsShell: true })).rejects.toThrow("Only the user")
  await expect(t.tool("moot", { action: "solve" })).rejects.toThrow("is unknown")
})

test("work goes on in further turns, from the patch and the last steps", async () => {
  const way = async (use, { key, prompt }) => {
    if (key === "work/1/1/alpha") {
      await use("run", { command: "echo kept > notes.txt; echo SEEN-$((6 * 7))" })
      return failing("step_limit")
    }
    expect(prompt).toMatch(/<your-patch>.*\+kept.*<your-last-steps>.*SEEN-42/s)
    await writeAll(use, task.patches.right)
  }
  const { candidates, provisional } = await solving(task, [way]).solve()
  expect([candidates[0].files, provisional]).toEqual([["notes.txt", "src/limit.js", "test/limit.test.js"], false])
})

test("a stop keeps the work so far, and the resume tests the files as they were at the start", async () => {
  const way = async (use, { key }) => {
    if (key !== "work/1/1/alpha") return
    await writeAll(use, task.patches.right)
    t.stop.abort()
    await new Promise(() => {})
  }
  const t = solving(task, [way])
  expect((await t.solve()).status).toBe("paused")
  write(t.root, { "test/limit.test.js": "throw new Error()" })
  t.stop = new AbortController()
  expect((await t.json("resume")).winner).toBe("scripted/alpha")
})

test("cut after any event it resumes to the same winner, and repeats no turn and no run of the tests", async () => {
  const t = solving(task, ["the lower half", "right"])
  await t.solve()
  const { events } = t.run()
  const keysOf = (some) => some.flatMap(({ type, key }) => (/ended|made/.test(type) ? key : []))
  for (let length = 1; length < events.length; length++) {
    using log = new Log(t.root)
    log.append(`stump${length}`, [{ ...events[0], owner: null }, ...events.slice(1, length)])
    expect((await t.json("resume")).winner).toBe("scripted/beta")
    expect(keysOf(t.run().events).sort()).toEqual(keysOf(events).sort())
  }
})

test("it gets the chat and the latest plan, exports each patch, and can be followed up and forked", async () => {
  const t = solving(task, ["the lower half", "right"])
  const { script } = t
  t.script = planning()
  await t.typed("plan Hold it")
  write(t.root, { [`${t.summary().folder}/final-plan.md`]: "MY EDITED PLAN\n" })
  t.history = [{ role: "user", text: "SAID BEFORE" }]
  t.script = script
  await t.typed(`solve ${task.topic}`)
  const { id } = t.run()
  expect(t.calls.at(-1).prompt).toMatch(/SAID BEFORE.*MY EDITED PLAN/s)

  const html = (await t.moot("export --format html")).text
  expect(html).toMatch(/<table.*href="#candidate-1".*Tests of 2|Tests of 2.*href="#candidate-1"/s)
  expect(html).toMatch(/id="candidate-1".*n &lt; 10.*id="candidate-2".*n &gt; 90/s)

  t.script = () => "It mends both ends."
  await t.moot("followup Why did 2 win?")
  expect(t.calls.at(-1).prompt).toMatch(/<patch candidate="2">.*n > 90.*<test-results.*wins/s)
  t.script = script
  expect((await t.json(`fork ${id} --at 1`)).winner).toBe("scripted/beta")
})
