import { cpus } from "node:os"
import { cleanUp } from "../support/scratch.ts"
import { dollars } from "./dollars.ts"
import { evaluation } from "./eval.ts"
import { faults } from "./faults.ts"
import { footprint } from "./footprint.ts"
import { limits } from "./limits.ts"
import { log } from "./log.ts"
import { mcp } from "./mcp.ts"
import { monorepo } from "./monorepo.ts"
import { readers } from "./readers.ts"
import { reviews } from "./reviews.ts"
import { sandbox } from "./sandbox.ts"
import { scale } from "./scale.ts"
import { solve } from "./solve.ts"
import { watching } from "./watching.ts"
import { workloads } from "./workloads.ts"

/* `npm run bench` runs every part, and `npm run bench -- log scale` only those named. */

const PARTS = {
  workloads,
  monorepo,
  dollars,
  limits,
  reviews,
  sandbox,
  solve,
  mcp,
  eval: evaluation,
  footprint,
  faults,
  log,
  scale,
  watching,
  readers,
}
const named = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)
const unknown = named.find((name) => !PARTS[name])
if (unknown) throw new Error(`Unknown part ${unknown}. Choose from: ${Object.keys(PARTS).join(", ")}.`)

if (process.env.BENCH_PART) {
  await PARTS[process.env.BENCH_PART]().finally(cleanUp)
} else {
  console.log(
    `# Benchmarks\n\nThe real OpenCode with a scripted provider on loopback, on ${cpus().length} cores (${cpus()[0].model}).`,
  )
  // Each part has a process of its own, so that no server of an earlier part competes with it.
  for (const name of named) {
    const env = { ...process.env, BENCH_PART: name }
    const { success } = Bun.spawnSync([process.execPath, import.meta.path], {
      env,
      stdio: ["ignore", "inherit", "inherit"],
    })
    if (!success) process.exitCode = 1
  }
  await cleanUp()
}
