import { cpus } from "node:os"
import { cleanUp } from "../support/scratch.ts"
import { dollars } from "./dollars.ts"
import { evaluation } from "./eval.ts"
import { faults } from "./faults.ts"
import { footprint } from "./footprint.ts"
import { log } from "./log.ts"
import { monorepo } from "./monorepo.ts"
import { readers } from "./readers.ts"
import { reviews } from "./reviews.ts"
import { scale } from "./scale.ts"
import { watching } from "./watching.ts"
import { workloads } from "./workloads.ts"

/* `npm run bench` runs every part, and `npm run bench -- log scale` only those named. */

const PARTS = {
  workloads,
  monorepo,
  dollars,
  reviews,
  eval: evaluation,
  footprint,
  faults,
  log,
  scale,
  watching,
  readers,
}
const named = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)

console.log(
  `# Benchmarks\n\nThe real OpenCode with a scripted provider on loopback, on ${cpus().length} cores (${cpus()[0].model}).`,
)
try {
  for (const name of named) {
    if (!PARTS[name]) throw new Error(`Unknown part ${name}. Choose from: ${Object.keys(PARTS).join(", ")}.`)
    await PARTS[name]()
  }
} finally {
  await cleanUp()
}
