import { expect, test } from "bun:test"
import { cpSync, readFileSync } from "node:fs"
import { join } from "node:path"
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
  expect(await moot("help")).toContain("moot poll <topic>")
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
