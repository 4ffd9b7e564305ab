import { expect, test } from "bun:test"
import { openPaneForRun } from "../../lib/workspace/pane.ts"
import { stoppedClock } from "../support/clock.ts"
import { inProcess } from "../support/in-process.ts"
import { scratch, until } from "../support/scratch.ts"
import { debater } from "../support/scripts.ts"
import { hasTmux, terminal } from "../support/terminal.ts"

function inTmux() {
  const root = scratch()
  const screen = terminal(["sh"], { cwd: root, env: { HOME: root, PATH: process.env.PATH } })
  const [TMUX, TMUX_PANE] = screen.tmux("display", "-p", "#{socket_path},#{pid},0 #{pane_id}").trim().split(" ")
  const env = { TMUX, TMUX_PANE }
  const t = inProcess({ root, env })
  /** Starts a debate whose seats answer once `finish` is called. */
  async function startDebate() {
    const gate = Promise.withResolvers()
    const asked = t.calls.length
    t.script = (call) => gate.promise.then(() => debater()(call))
    const reply = t.moot("debate --rounds 1 Which?")
    await until(() => t.calls.length === asked + 2)
    return {
      finish() {
        t.script = debater()
        gate.resolve()
        return reply
      },
    }
  }
  const countPanes = () => screen.tmux("list-panes").trim().split("\n").length
  return Object.assign(screen, { t, env, startDebate, countPanes })
}

test.skipIf(!hasTmux)("a quick run opens no pane, and the pane of one that lasts closes after it", async () => {
  using screen = inTmux()
  using clock = stoppedClock()
  await screen.t.moot("debate Quick?")
  expect([clock.waits(), screen.countPanes()]).toEqual([[], 1])

  screen.tmux("set-option", "-g", "remain-on-exit", "on")
  const { finish } = await screen.startDebate()
  clock.advance(3000)
  await screen.sees(/Which\?.*LIVE/s, "-t", "{right}")
  await finish()
  await until(() => screen.countPanes() === 1)
})

test.skipIf(!hasTmux)("once the user has closed the pane, no run opens it again", async () => {
  using screen = inTmux()
  const { finish } = await screen.startDebate()
  await openPaneForRun(screen.env, screen.t.root, "horizontal")
  await screen.sees(/LIVE/, "-t", "{right}")
  screen.tmux("send-keys", "-t", "{right}", "q")
  await until(() => screen.countPanes() === 1)
  await openPaneForRun(screen.env, screen.t.root, "horizontal")
  expect(screen.countPanes()).toBe(1)
  await finish()
})
