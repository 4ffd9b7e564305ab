import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { listSwitches } from "../../lib/config/parts.ts"
import { registry } from "../../lib/features/index.ts"
import { HOSTS } from "../support/hosts.ts"
import { isolatedEnv, serve } from "../support/opencode.ts"
import { realHost } from "../support/real-host.ts"
import { REPO, scratch, write } from "../support/scratch.ts"
import { middle, report } from "./measure.ts"

/** Skills are listed with their paths, which depend on where the package is. Each counts at this length. */
const INSTALLED_AT = "/home/name/.cache/opencode/packages/opencode-moot/node_modules/opencode-moot"

async function leadBytes(version, project) {
  const s = await realHost(version, project)
  await s.chat.say("Hello")
  return Buffer.byteLength(s.calls[0].raw.replaceAll(REPO, INSTALLED_AT))
}

/** A plugin that loads `target` and notes how long that took inside OpenCode. */
function stopwatch(target, notes) {
  const entry = `
    import { appendFileSync } from "node:fs"
    const timed = (name) => async (...args) => {
      const began = performance.now()
      const hooks = await (await import(${JSON.stringify(target)})).default[name](...args)
      if (hooks) appendFileSync(${JSON.stringify(notes)}, performance.now() - began + "\\n")
      return hooks
    }
    export default { id: "stopwatch", server: timed("server"), setup: timed("setup") }`
  return scratch({
    "index.ts": entry,
    "package.json": { name: "stopwatch", type: "module", exports: { ".": "./index.ts", "./server": "./index.ts" } },
  })
}

async function loadMs(version, target) {
  const notes = join(scratch(), "times")
  const [plugin, env] = [stopwatch(target, notes), isolatedEnv(version)]
  let created = false
  for (let start = 0; start < 7; start++) {
    const server = await serve(version, env)
    const s = await realHost(version, { server, config: { plugin: [plugin] } })
    await s.chat.say("Hello")
    await server.kill()
    created ||= readdirSync(s.root).length > 1
  }
  return { ms: middle(readFileSync(notes, "utf8").trim().split("\n").map(Number)), created }
}

export async function footprint() {
  const empty = join(
    write(scratch(), { "empty.ts": "export default { server: async () => ({}), setup: async () => () => {} }" }),
    "empty.ts",
  )
  const rows = []
  for (const version of HOSTS) {
    const bare = await leadBytes(version, { config: { plugin: undefined } })
    const added = async (settings) => (await leadBytes(version, { config: { plugin: [[REPO, settings]] } })) - bare
    const [ours, nothing] = [await loadMs(version, join(REPO, "index.ts")), await loadMs(version, empty)]
    rows.push({
      OpenCode: version,
      "Bytes added to a lead request": await added({}),
      "With three models": await added({ models: ["scripted/alpha", "scripted/beta", "scripted/gamma"] }),
      "With every feature off": await added({ disable: listSwitches(registry.features) }),
      "Load over an empty plugin, ms": ours.ms - nothing.ms,
      "Files created": ours.created ? "some" : "none",
    })
  }
  report("Footprint", rows)
}
