import { expect, test } from "bun:test"
import { cpSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { Log } from "../../lib/log/log.ts"
import { HOSTS } from "../support/hosts.ts"
import { copyOfPlugin } from "../support/install.ts"
import { realHost } from "../support/real-host.ts"
import { REPO, write } from "../support/scratch.ts"
import { leadCalling } from "../support/scripts.ts"
import { start } from "../support/shell.ts"

/** A copy of the plugin with one more folder in `features/`, and one more line in the registry. */
const plugin = copyOfPlugin()
cpSync(join(REPO, "tests/fixtures/poll"), join(plugin, "lib/features/poll"), { recursive: true })
const list = readFileSync(join(plugin, "lib/features/index.ts"), "utf8")
write(plugin, { "lib/features/index.ts": list.replace("Promise.all([\n", '$&  import("./poll/index.ts"),\n') })

// This copy of the helper imports that copy of the plugin.
cpSync(join(REPO, "tests/support"), join(plugin, "tests/support"), { recursive: true })
write(plugin, { "tests/support/scratch.ts": `export * from ${JSON.stringify(join(REPO, "tests/support/scratch.ts"))}` })
const { inProcess } = await import(join(plugin, "tests/support/in-process.ts"))

const estimating = ({ phase, model }) => (phase === "comment" ? "A fair guess." : model === "alpha" ? "2" : "4")

test("the new protocol passes the type checker", async () => {
  cpSync(join(REPO, "tsconfig.json"), join(plugin, "tsconfig.json"))
  expect(await start([join(REPO, "node_modules/.bin/tsc")], { cwd: plugin, env: process.env })).toMatchObject({
    code: 0,
    out: "",
  })
})

test.each(HOSTS)("on OpenCode %d it has a verb, help, a tool, resume, fork and every export", async (version) => {
  const s = await realHost(version, {
    script: (call) => (call.phase === "comment" ? { status: 401 } : estimating(call)),
    config: { plugin: [plugin] },
    settings: { models: ["scripted/alpha", "scripted/beta"] },
  })
  const moot = async (...args) =>
    (await start([join(plugin, "lib/cli/moot"), ...args], { cwd: s.root, env: s.server.env })).out
  expect(await moot("help", "all")).toContain("moot poll <topic>")
  expect(await moot("poll", "-h")).toContain("| `--unit …` | The unit of the estimates. Default: days |")
  expect(await moot("completion", "bash")).toContain("poll) words='--unit")
  expect(await s.chat.command("poll", "--unit weeks The migration")).toMatch(/## Paused.*3 weeks/s)

  s.provider.script = leadCalling("poll", { topic: "The tests" }, estimating)
  expect(await s.chat.command("moot", "resume")).toContain("A fair guess.")
  expect(await s.chat.command("moot", "fork --seat alpha=scripted/gamma")).toContain("4 weeks")
  expect(await s.chat.say("Go.")).toContain("3 days")
  for (const format of ["md", "html", "json", "jsonl", "adr"])
    expect(await moot("export", "--format", format)).toContain("A fair guess.")
  expect(JSON.parse(await moot("search", "migration", "--json")).map(({ kind }) => kind)).toEqual(["poll", "poll"])

  // A version without the protocol marks its runs, and can still save them.
  expect((await s.moot("list")).out.match(/unreadable.*"poll", is unknown/g)).toHaveLength(3)
  expect((await s.moot("export", "--format", "jsonl")).out).toBe(await moot("export", "--format", "jsonl"))
})

/** Each seat notes something and reads it back. The first attempt of alpha then breaks off. */
function noting() {
  let hasFailed = false
  return (call) => {
    if (call.phase !== "estimate") return call.seat ? estimating(call) : "Hello."
    if (call.results.length === 0) return { tools: [["poll_note", { text: `By ${call.model}` }]] }
    if (call.results.length === 1) return { tools: [["moot_grep", { pattern: "^By" }]] }
    if (call.model !== "alpha" || hasFailed) return estimating(call)
    hasFailed = true
    return { status: 500 }
  }
}

test.each(HOSTS)(
  "on OpenCode %d its own tool, step and setting work, and survive a cut after every event",
  async (version) => {
    const s = await realHost(version, {
      script: noting(),
      files: { "NOTES.md": "Shared\n" },
      config: { plugin: [plugin] },
      settings: { models: ["scripted/alpha", "scripted/beta"], poll: { buffer: 10 } },
    })
    expect(await s.chat.command("poll", "The migration")).toContain("13 days")
    const lastSteps = s.calls.filter(({ results }) => results.length === 2)
    expect(lastSteps.map(({ results }) => results).sort()).toEqual(
      ["alpha", "alpha", "beta"].map((model) => ["You have 2 notes.", `NOTES.md:2: By ${model}`]),
    )
    expect(readFileSync(join(s.root, "NOTES.md"), "utf8")).toBe("Shared\n")
    await s.chat.say("Hello")
    expect(s.calls.at(-1).tools.filter((tool) => tool.startsWith("poll"))).toEqual(["poll"])

    using log = new Log(s.root, { create: true })
    const events = log.events(log.resolve("last"))
    const results = (all) =>
      Object.fromEntries(
        all.flatMap(({ key, outcome, decision }) => (key && (outcome ?? decision) ? [[key, outcome ?? decision]] : [])),
      )
    const expected = results(events)
    expect(expected["estimate/beta"].patch).toBe("--- a/NOTES.md\n+++ b/NOTES.md\n@@ -1,1 +1,2 @@\n Shared\n+By beta\n")
    const t = inProcess({
      root: s.root,
      async script(call) {
        if (call.phase === "estimate") await call.reader.call("poll_note", { text: `By ${call.model}` })
        return estimating(call)
      },
    })
    for (let length = 1; length < events.length; length++) {
      // Once the step is in the log, a resume that ran it again would count this file too.
      if (length === 2) write(s.root, { "later.txt": "" })
      log.append(`stump${length}`, [{ ...events[0], owner: null }, ...events.slice(1, length)])
      // OpenCode takes the cut that asks every seat again. The others differ only for the engine.
      await (length === 2 ? s.chat.command("moot", "resume") : t.moot("resume"))
      expect(results(log.events(`stump${length}`))).toEqual(expected)
    }
  },
)
