import { describe, expect, test } from "bun:test"
import { existsSync, readFileSync, statSync, utimesSync } from "node:fs"
import { join } from "node:path"
import { logPath } from "../../lib/log/database.ts"
import { HOSTS } from "../support/hosts.ts"
import { realHost } from "../support/real-host.ts"
import { commitAll, REPO, scratch, until, write } from "../support/scratch.ts"

/** Writes a file and waits until OpenCode's file finder lists it. By then it has handled every earlier change. */
async function finderCaughtUp({ root, chat, server }, name) {
  const route = server.version === 1 ? "/find/file" : "/api/fs/find"
  await until(async () => {
    // A file written before the finder has begun to watch is missed, so each try writes it anew.
    write(root, { [name]: "text" })
    await Bun.sleep(100)
    return JSON.stringify(await chat.call("GET", `${route}?query=${name}`)).includes(name)
  }, `OpenCode to find ${name}`)
}

const isLocked = (path) => readFileSync("/proc/locks", "utf8").includes(`:${statSync(path).ino} `)

/** A plugin that holds the log's write lock inside OpenCode's process, as a run does for a moment at each event. */
const HOLDER = `
  import { Log } from ${JSON.stringify(join(REPO, "lib/log/log.ts"))}
  const hold = (directory) => {
    const timer = setInterval(async () => {
      if (globalThis.held || !(await Bun.file(directory + "/hold").exists())) return
      clearInterval(timer)
      globalThis.held = new Log(directory)
      globalThis.held.use((db) => db.run("BEGIN IMMEDIATE; DELETE FROM stop_requests"))
    }, 20)
    return {}
  }
  export default { id: "holder", server: async ({ directory }) => hold(directory), setup: async (ctx) => void (ctx.tool && hold(ctx.location.directory)) }`

describe.skipIf(process.platform !== "linux").each(HOSTS)("OpenCode %d", (version) => {
  test("the file finder leaves SQLite its locks on a log that was created while it watched", async () => {
    const holder = scratch({
      "index.ts": HOLDER,
      "package.json": { name: "holder", type: "module", exports: { ".": "./index.ts", "./server": "./index.ts" } },
    })
    const s = await realHost(version, { prepare: commitAll, config: { plugin: [REPO, holder] } })
    await finderCaughtUp(s, "first.txt")
    await s.chat.command("debate", "--rounds 1 Which?")
    await finderCaughtUp(s, "second.txt")
    write(s.root, { hold: "" })
    const path = logPath(s.root)
    await until(() => isLocked(path))
    utimesSync(path, new Date(), new Date())
    await finderCaughtUp(s, "third.txt")
    expect([path, `${path}-shm`].filter((file) => existsSync(file) && !isLocked(file))).toEqual([])
  })
})
