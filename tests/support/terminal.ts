import { join } from "node:path"
import { onCleanUp, scratch, until } from "./scratch.ts"

export const hasTmux = Bun.which("tmux") !== null
if (!hasTmux) console.warn("tmux is missing, so the tests in a real terminal are skipped.")

/** A real terminal, on a tmux server of its own. */
export function terminal(command, { cwd, env, columns = 160, rows = 50 }) {
  const socket = join(scratch(), "tmux")
  const tmux = (...args) =>
    Bun.spawnSync(["tmux", "-u", "-f", "/dev/null", "-S", socket, ...args], {
      cwd,
      env: { ...env, TERM: "xterm-256color" },
    }).stdout.toString()
  tmux("new-session", "-d", "-x", String(columns), "-y", String(rows), ...command)
  const close = () => tmux("kill-server")
  onCleanUp(close)
  const screen = (...flags) => tmux("capture-pane", "-p", ...flags)
  const waitFor = (condition, what) =>
    until(condition, what, 20_000).catch((error) => {
      throw new Error(`${error.message}, on this screen:\n${screen()}`)
    })
  const sees = (pattern, ...flags) => waitFor(() => screen(...flags).match(pattern)?.input, String(pattern))
  function cursorLine() {
    const row = tmux("display-message", "-p", "#{cursor_y}").trim()
    return screen("-S", row, "-E", row)
  }
  return {
    tmux,
    screen,
    sees,
    keys: (...keys) => tmux("send-keys", ...keys),
    async enter(text) {
      tmux("send-keys", "-l", text)
      // A dialog's list may show the text before it is typed, and an Enter that comes with the text beats the filter.
      await waitFor(() => cursorLine().includes(text.slice(-20)), `"${text}" at the cursor`)
      tmux("send-keys", "Enter")
    },
    [Symbol.dispose]: close,
  }
}
