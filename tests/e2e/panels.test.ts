import { describe, expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { gatedDebate } from "../support/gate.ts"
import { HOSTS } from "../support/hosts.ts"
import { succeed, tarball, userEnv } from "../support/install.ts"
import { projectFor } from "../support/opencode.ts"
import { scriptedProvider } from "../support/provider.ts"
import { readRun } from "../support/real-host.ts"
import { until, write } from "../support/scratch.ts"
import { leadCalling } from "../support/scripts.ts"
import { hasTmux, terminal } from "../support/terminal.ts"

async function installFromTarball(version) {
  const env = userEnv(version)
  const spec = `opencode-moot@file:${(await tarball()).path}`
  if (version === 1) await succeed(["opencode", "plugin", "--global", spec], { cwd: env.HOME, env })
  else write(env.XDG_CONFIG_HOME, { "opencode/opencode.json": { plugin: [spec] } })
  return env
}

const installs = {}

/** OpenCode's terminal in a new project. The plugin is installed once for each version. */
async function installed(version, script, settings) {
  installs[version] ??= installFromTarball(version)
  const env = await installs[version]
  const provider = await scriptedProvider(script)
  const root = projectFor(provider, { config: { plugin: undefined }, settings, name: "a #(b);" })
  const screen = terminal(["sh", "-c", `opencode ${version === 2 ? "--standalone" : ""}`], { cwd: root, env })
  await screen.sees(/Build\W+lead/)
  return Object.assign(screen, { root, provider })
}

describe.skipIf(!hasTmux).each(HOSTS)("OpenCode %d", (version) => {
  test("the status, the sidebar, the transcript with its keys, the history and the setup dialog", async () => {
    const { script, open } = gatedDebate("1. Read data[0]:\n   ```sh\n   make\n   ```\n2. Still **thinking** it over")
    using screen = await installed(version, script, {
      models: ["scripted/alpha", "scripted/beta"],
      tui: { use_tmux: false },
    })
    const { root } = screen
    await screen.enter("/debate PostgreSQL or MySQL 日志?")
    await screen.sees(
      /(?=.*moot: debate running · round 2 of 3)(?=.*critic: writing)(?=.*scripted\/beta)(?=.*Use MySQL: 1)/s,
    )
    expect(screen.tmux("list-panes").trim().split("\n")).toHaveLength(1)
    screen.tmux("resize-window", "-x", "80", "-y", "40")
    await screen.sees(/^(?!.*critic: writing)(?=.*ctrl\+p commands).*moot: debate running · round 2 of 3/s)

    await screen.enter("/moot-live")
    await screen.sees(
      /日志.*critic argues in round 1.*critic is writing….*│ 1\. Read data\[0\]:.*│ 2\. Still thinking it over, says critic/s,
    )
    screen.keys("s")
    await screen.sees(/debate paused/)
    expect(readRun(root).pause.reason).toBe("stopped")
    open()
    screen.keys("r")
    await screen.sees(/(?=.*Finished: consensus)(?=.*moot: debate consensus)/s)
    screen.keys("e")
    await until(() => existsSync(join(root, `moot-${readRun(root).id}.html`)))

    screen.tmux("resize-window", "-x", "160", "-y", "50")
    await screen.sees(/^(?!.*critic: writing).*debate consensus[^\n]*Use PostgreSQL: 2/s)
    screen.keys("h")
    await screen.sees(/moot history.*debate · consensus/s)
    screen.keys("zebra")
    await screen.sees(/^(?!.*debate · consensus).*zebra/s)
    screen.keys(...Array(5).fill("BSpace"), "verdict")
    await screen.sees(/verdict.*debate · consensus/s)
    screen.keys("Enter")
    await screen.sees(/Esc live/)
    screen.keys("q")
    await screen.sees(/Build\W+lead/)

    await screen.enter("/moot-models")
    await screen.sees(/\[x\] scripted\/alpha.*variant: default.*\[ \] scripted\/gamma/s)
    await screen.enter("gamma")
    await screen.sees(/\[x\] scripted\/gamma/)
    await screen.enter("variant")
    await screen.sees(/Variant of scripted\//)
    await screen.enter("high")
    await screen.sees(/variant: high/)
    expect(readFileSync(join(root, ".opencode/moot.json"), "utf8")).toMatch(
      /"high".*"scripted\/gamma"|"scripted\/gamma".*"high"/s,
    )
    await screen.enter("judge")
    await screen.sees(/The judge/)
    await screen.enter("delta")
    await screen.sees(/judge: scripted\/delta/)
    await screen.enter("as text")
    await screen.sees(/save as default: off/)
  })

  test("inside tmux a run opens one side pane that takes no focus, and the model can close and open it", async () => {
    using screen = await installed(version, leadCalling("moot", { action: "close_panel" }), {
      tui: { tmux_pane_orientation: "vertical" },
    })
    const panes = () => screen.tmux("list-panes", "-F", "#{pane_active} #{pane_left}").trim().split("\n")
    for (const topic of ["First $(touch made)?", "Second?"]) {
      await screen.enter(`/debate ${topic}`)
      await screen.sees(new RegExp(`${RegExp.escape(topic)}.*Finished: consensus`, "s"), "-t", "{bottom}")
      expect(panes()).toEqual(["1 0", "0 0"])
    }
    await screen.enter("Close the panel")
    await screen.sees(/The panel is closed/)
    expect([panes(), existsSync(join(screen.root, "made"))]).toEqual([["1 0"], false])
    await screen.enter("/debate --rounds 1 Third?")
    await screen.sees(/Final \(round 1\)/)
    expect(panes()).toEqual(["1 0"])
    screen.provider.script = leadCalling("moot", { action: "open_panel" })
    await screen.enter("Open the panel")
    await screen.sees(/Third\?.*LIVE/s, "-t", "{bottom}")
  })

  test("a run that the chat's model starts tells of a missing model before any seat has answered", async () => {
    // With options there is no call to find the sides, which the provider would answer.
    const script = leadCalling("group_discuss", { topic: "Which?", options: ["A", "B"] }, () => ({ hang: "silent" }))
    const settings = { models: ["scripted/alpha", "gone/one"], tui: { use_tmux: false } }
    using screen = await installed(version, script, settings)
    await screen.enter("Ask the panel")
    await screen.sees(/gone\/one is not connected/)
    expect(readRun(screen.root).events.map(({ type }) => type)).not.toContain("turn.ended")
  })
})
