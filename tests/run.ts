import { chmodSync } from "node:fs"
import { dirname } from "node:path"
import { HOSTS } from "./support/hosts.ts"
import { QUICK_BUN, SERVERS_VARIABLE, sharedServer } from "./support/opencode.ts"
import { cleanUp, REPO, scratch } from "./support/scratch.ts"

/* Runs `bun test` with one OpenCode of each version for all files. A file's modules are its own, so each would start both. */

const FLAGS = [
  // Files spend some of their time waiting, so it takes three to fill two cores.
  "--parallel=3",
  // A server has one thread, and one file must not keep it from the others for long.
  "--max-concurrency=8",
  // The slowest files start first.
  "--timings=tests/timings.json",
  "--timeout=90000",
  "--no-orphans",
]

const interrupt = new AbortController()
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => interrupt.abort())

// One test gives up its rights, and must still reach its folder.
const folder = scratch()
for (const path of [folder, dirname(folder)]) chmodSync(path, 0o755)

try {
  const servers = await Promise.all(HOSTS.map((version) => sharedServer(version)))
  process.exitCode = await Bun.spawn([process.execPath, "test", ...FLAGS, ...process.argv.slice(2)], {
    cwd: REPO,
    env: { ...process.env, ...QUICK_BUN, TMPDIR: folder, [SERVERS_VARIABLE]: JSON.stringify(servers) },
    stdio: ["ignore", "inherit", "inherit"],
    signal: interrupt.signal,
  }).exited
} finally {
  await cleanUp()
}
