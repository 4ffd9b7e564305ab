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
  const sees = (pattern, ...flags) =>
    until(() => screen(...flags).match(pattern)?.input, String(pattern), 20_000).catch((error) => {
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
