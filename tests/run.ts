import { chmodSync } from "node:fs"
import { dirname } from "node:path"
import { HOSTS } from "./support/hosts.ts"
import { SERVERS_VARIABLE, sharedServer } from "./support/opencode.ts"
import { cleanUp, REPO, scratch } from "./support/scratch.ts"

/* Runs `bun test` with one OpenCode of each version for all files. A file's modules are its own, so each would start both. */

const interrupt = new AbortController()
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => interrupt.abort())

// One test gives up its rights, and must still reach its folder.
const folder = scratch()
for (const path of [folder, dirname(folder)]) chmodSync(path, 0o755)

try {
  const servers = await Promise.all(HOSTS.map((version) => sharedServer(version)))
  const flags = ["--parallel=3", "--timeout=90000", "--no-orphans", "--timings=tests/timings.json"]
  process.exitCode = await Bun.spawn([process.execPath, "test", ...flags, ...process.argv.slice(2)], {
    cwd: REPO,
    env: { ...process.env, TMPDIR: folder, [SERVERS_VARIABLE]: JSON.stringify(servers) },
    stdio: ["ignore", "inherit", "inherit"],
    signal: interrupt.signal,
  }).exited
} finally {
  await cleanUp()
}
