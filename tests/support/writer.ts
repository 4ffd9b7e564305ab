import { inProcess } from "./in-process.ts"

/* A separate process that runs debates into a given project's log: `writer.ts <root> <runs> [bytes a reply] [uid]`. */

const [root, runs, bytes = 0, uid] = process.argv.slice(2)
// The user that it changes to may not be able to read the checkout.
await import("../../lib/features/discuss/start.ts")
if (uid) process.setuid(Number(uid))
const t = inProcess({ root })
const { script } = t
t.script = (call) => `${crypto.getRandomValues(new Uint8Array(bytes / 2)).toHex()}\n${script(call)}`
try {
  for (let run = 0; run < Number(runs); run++) console.log((await t.moot("debate Which?")).text)
} catch (error) {
  console.error(error.message)
  process.exitCode = 2
}
console.log(`${t.calls.length} calls`)
