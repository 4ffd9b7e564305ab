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
import { debater, leadCalling } from "../support/scripts.ts"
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

  test("inside tmux a run has one side pane while it lasts, and a pane that the model opens stays", async () => {
    using screen = await installed(version, debater(), { tui: { tmux_pane_orientation: "vertical" } })
    const panes = () => screen.tmux("list-panes", "-F", "#{pane_active} #{pane_left}").trim().split("\n")
    const debateInPane = async (topic) => {
      const { script, open } = gatedDebate()
      screen.provider.script = script
      await screen.enter(`/debate ${topic}`)
      await until(() => panes().length === 2, "the pane", 20_000)
      await screen.sees(new RegExp(`${RegExp.escape(topic)}.*LIVE`, "s"), "-t", "{bottom}")
      expect(panes()).toEqual(["1 0", "0 0"])
      open()
    }
    for (const topic of ["First $(touch made)?", "Second?"]) {
      await debateInPane(topic)
      await until(() => panes().length === 1, "the pane to close", 20_000)
    }
    expect(existsSync(join(screen.root, "made"))).toBe(false)

    screen.provider.script = leadCalling("moot", { action: "open_panel" })
    await screen.enter("Open the panel")
    await screen.sees(/The panel is open/)
    await debateInPane("Third?")
    await screen.sees(/Third\?.*Finished: consensus/s, "-t", "{bottom}")
    screen.provider.script = leadCalling("moot", { action: "close_panel" })
    await screen.enter("Close the panel")
    await screen.sees(/The panel is closed/)
    expect(panes()).toEqual(["1 0"])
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
