import { expect, test } from "bun:test"
import { join } from "node:path"
import { inProcess } from "../support/in-process.ts"
import { REPO, until } from "../support/scratch.ts"
import { debater } from "../support/scripts.ts"
import { MOOT, moot } from "../support/shell.ts"
import { hasTmux, terminal } from "../support/terminal.ts"

const HOSTILE = "\u001b]2;OWNED\u0007 &#27;[41m [click](https://example.com) <b>"
const wordy = (call) => `**Bold** 宽字符${"很长的句子".repeat(12)}\n\n- ${HOSTILE}\n- two\n\n${debater()(call)}`

function watching(root, more = {}) {
  const env = { PATH: `${join(REPO, "node_modules/.bin")}:/usr/bin:/bin`, LANG: "C.UTF-8", ...more }
  return terminal(["sh", "-c", `"${MOOT}" watch; echo "left with $?"; sleep 60`], {
    cwd: root,
    env,
    columns: 80,
    rows: 24,
  })
}

const modes = (screen) => screen.tmux("display", "-p", "#{alternate_on} #{mouse_any_flag} #{cursor_flag}").trim()

test.skipIf(!hasTmux)(
  "moot watch waits, follows, pauses, scrolls, browses the history, and restores the terminal",
  async () => {
    const gate = Promise.withResolvers()
    const t = inProcess({ script: async (call) => (call.round === 2 && (await gate.promise)) || wordy(call) })
    using screen = watching(t.root)
    await screen.sees(/Waiting for a run/)
    const going = t.moot("debate First topic")
    const shown = await screen.sees(/First topic.*round 2 of 3.*critic: writing.*│ Bold 宽字符.*LIVE/s)
    expect(shown).toMatch(/&#27;\[41m \[click\]\(https:\/\/example\.com.*<b>/)
    expect(screen.screen("-e")).not.toContain("[41m\u001b")
    expect(screen.tmux("display", "-p", "#{pane_title}")).not.toContain("OWNED")

    screen.keys("Space")
    await screen.sees(/PAUSED/)
    gate.resolve()
    await going
    expect(await screen.sees(/debate consensus/)).not.toContain("Finished")
    screen.keys("Space")
    await screen.sees(/Finished: consensus.*LIVE/s)
    for (const up of [["Up"], ["PPage"], ["-l", "\u001b[<64;10;10M"]]) {
      screen.keys(...up)
      await screen.sees(/PAUSED/)
      screen.keys("Escape")
      await screen.sees(/LIVE/)
    }

    await t.moot("debate Second topic")
    await screen.sees(/^Second topic/)
    screen.keys("h")
    await screen.sees(/History.*Second topic.*First topic/s)
    screen.keys("first")
    await screen.sees(/^(?!.*Second topic).*First topic/s)
    screen.keys("Enter")
    await screen.sees(/^First topic.*started.*HISTORY/s)
    screen.tmux("resize-window", "-x", "160", "-y", "40")
    await screen.sees(/宽字符(很长的句子){12}/)
    screen.keys("Escape")
    await screen.sees(/^Second topic.*LIVE/s)
    screen.keys("q")
    await screen.sees(/^left with 0/)
    expect(modes(screen)).toBe("0 0 1")
  },
)

test.skipIf(!hasTmux)("NO_COLOR gives no styles, and a signal restores the terminal too", async () => {
  const t = inProcess({ script: wordy })
  await t.moot("debate Which?")
  using screen = watching(t.root, { NO_COLOR: "1" })
  await screen.sees(/Finished: consensus/)
  expect(screen.screen("-e")).not.toContain("\u001b")
  const shell = screen.tmux("display", "-p", "#{pane_pid}").trim()
  const watcher = Number(Bun.spawnSync(["pgrep", "-P", shell]).stdout)
  // With no match the id would be 0, which means this whole group of processes.
  expect(watcher).toBeGreaterThan(1)
  process.kill(watcher, "SIGTERM")
  await until(() => modes(screen) === "0 0 1")
})

test("moot watch without a terminal says what to use instead", async () => {
  expect(await moot(inProcess().root, ["watch"])).toMatchObject({
    code: 2,
    err: expect.stringContaining("moot replay"),
  })
})
