import { join } from "node:path"
import { REPO } from "./scratch.ts"

export const MOOT = join(REPO, "lib/cli/moot")

export function start(command, { cwd, env, stdin } = {}) {
  const child = Bun.spawn(command, {
    cwd,
    env: { ...env, PWD: cwd },
    stdin: stdin === undefined ? "ignore" : Buffer.from(stdin),
    stderr: "pipe",
  })
  const done = Promise.all([child.stdout.text(), child.stderr.text(), child.exited]).then(([out, err, code]) => ({
    out,
    err,
    code,
  }))
  return Object.assign(done, { child })
}

/** Runs the `moot` bin as a user does. */
export function moot(
  cwd,
  args,
  env = { PATH: `${join(REPO, "node_modules/.bin")}:/usr/bin:/bin`, HOME: cwd, MOOT_OPENCODE: "/nonexistent" },
) {
  return start([MOOT, ...args], { cwd, env })
}
