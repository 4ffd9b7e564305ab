import { inProcess } from "./in-process.ts"
import { debater, isVerdict } from "./scripts.ts"

/* A process to kill: `debating.ts <root> <line>` prints the key of each turn that it asks, and never gets its verdict. */

const [root, line] = process.argv.slice(2)
async function script(call) {
  console.log(call.key)
  await (isVerdict(call) ? new Promise(() => {}) : Bun.sleep(5))
  return debater(99)(call)
}
await inProcess({ root, script }).moot(line)
