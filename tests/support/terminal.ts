import { join } from "node:path"
import { onCleanUp, scratch, until } from "./scratch.ts"

export const hasTmux = Bun.which("tmux") !== null
if (!hasTmux) console.warn("tmux is missing, so the tests in a real terminal are skipped.")

/** A real terminal, on a tmux server of its own. */
export function terminal(command, { cwd, env, columns = 160, rows = 50 }) {
  const socket = join(scratch(), "tmux")
  const tmux = (...args) =>
    Bun.spawnSync(["tmux", "-u", "-f", "/dev/null", "-S", socket, ...args], {
      env: { ...env, TERM: "xterm-256color" },
    }).stdout.toString()
  tmux("new-session", "-d", "-x", String(columns), "-y", String(rows), "-c", cwd, ...command)
  const close = () => tmux("kill-server")
  onCleanUp(close)
  const screen = (...flags) => tmux("capture-pane", "-p", ...flags)
  const sees = (pattern) =>
    until(() => screen().match(pattern)?.input, String(pattern)).catch((error) => {
      throw new Error(`${error.message}, on this screen:\n${screen()}`)
    })
  return {
    tmux,
    screen,
    sees,
    keys: (...keys) => tmux("send-keys", ...keys),
    async enter(text) {
      tmux("send-keys", "-l", text)
      await sees(RegExp.escape(text.slice(-20)))
      tmux("send-keys", "Enter")
    },
    [Symbol.dispose]: close,
  }
}
