import { readFileSync } from "node:fs"
import { join } from "node:path"
import { inProcess } from "../support/in-process.ts"
import { BINARIES, isolatedEnv, projectFor } from "../support/opencode.ts"
import { scriptedProvider } from "../support/provider.ts"
import { REPO, write } from "../support/scratch.ts"
import { MOOT } from "../support/shell.ts"
import { terminal } from "../support/terminal.ts"
import { middle, report, timed } from "./measure.ts"
import { prose } from "./prose.ts"

const IDLE_MS = 20_000
const TICK_MS = 10

function cpuMs(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ")
  return (Number(fields[11]) + Number(fields[12])) * TICK_MS
}

const revising = (call) => `REASON: ${prose(call.prompt, 200)}\nPLAN:\n${prose(call.prompt, 2400)}.`

export async function watching() {
  const t = inProcess()
  const env = { PATH: `${join(REPO, "node_modules/.bin")}:/usr/bin:/bin` }
  using screen = terminal([MOOT, "watch"], { cwd: t.root, env })
  await screen.sees(/Waiting/)
  const delays = []
  for (let run = 0; run < 20; run++) {
    await Bun.sleep(37 * run)
    await t.moot(`debate Topic ${run}.`)
    delays.push(await timed(() => screen.sees(new RegExp(`Topic ${run}\\..*Finished`, "s"))))
  }
  const pid = screen.tmux("display", "-p", "#{pane_pid}").trim()
  await Bun.sleep(3000)
  const before = cpuMs(pid)
  await Bun.sleep(IDLE_MS)
  report("moot watch", [
    {
      "Event to screen, median ms": middle(delays),
      "Slowest of 20, ms": Math.max(...delays),
      "Idle, % of a core": (100 * (cpuMs(pid) - before)) / IDLE_MS,
    },
  ])

  const rows = []
  for (const rounds of [10, 100]) {
    const root = projectFor(await scriptedProvider(() => ""))
    await inProcess({ root, script: revising }).moot(`ricks --rounds ${rounds} Plan it`)
    const row = { "ricks rounds": rounds }
    row["moot watch, ms"] = await timed(async () => {
      using watch = terminal([MOOT, "watch"], { cwd: root, env })
      await watch.sees(/Finished/)
    })
    for (const [version, binary] of Object.entries(BINARIES)) {
      const home = isolatedEnv(version)
      write(home.XDG_CONFIG_HOME, { "opencode/tui.json": version === "1" ? { plugin: [REPO] } : {} })
      using host = terminal([binary, ...(version === "2" ? ["--standalone"] : [])], { cwd: root, env: home })
      await host.sees(/Build\W+lead/)
      host.keys("/moot-live")
      await host.sees(/live transcript/)
      row[`/moot-live on OpenCode ${version}, ms`] = await timed(() => host.keys("Enter") || host.sees(/Finished/))
    }
    rows.push(row)
  }
  report("Opening a transcript", rows)
}
