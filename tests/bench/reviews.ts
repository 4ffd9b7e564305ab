import { HOSTS } from "../support/hosts.ts"
import { realHost } from "../support/real-host.ts"
import { commitAll, write } from "../support/scratch.ts"
import { finding } from "../support/scripts.ts"
import { report, timed } from "./measure.ts"

/* A first review, one after a one-line edit, and one with nothing changed. A call takes 2 s, and one fault stays open. */

const LINES_A_FILE = 200
const fileOf = (number) =>
  Array.from(
    { length: LINES_A_FILE },
    (_, line) => `export const value${number}x${line} = compute(input, ${line})\n`,
  ).join("")

async function measure(version, lines) {
  const fault = finding({ file: "f0.js", line: 8, quote: "value0x7 = compute(input, 7)" })
  const script = async (call) => {
    await Bun.sleep(2000)
    if (call.phase === "check") return "EVIDENCE: f0.js:8\nCHECK: confirmed"
    return call.prompt.includes("+export const value0x7 ") ? fault : "NONE FOUND"
  }
  const s = await realHost(version, {
    script,
    prepare: commitAll,
    settings: { models: ["scripted/alpha", "scripted/beta"] },
  })
  await s.chat.command("moot", "doctor")
  const files = Array.from({ length: lines / LINES_A_FILE }, (_, number) => [`f${number}.js`, fileOf(number)])
  const steps = {
    First: Object.fromEntries(files),
    "One line edited": { "f3.js": fileOf(3).replace(", 99)", ", -99)") },
    Unchanged: {},
  }
  const rows = []
  for (const [Review, edits] of Object.entries(steps)) {
    write(s.root, edits)
    s.calls.length = 0
    const ms = await timed(() => s.chat.command("moot", "review"))
    const kB = s.calls.reduce((sum, { bytes }) => sum + bytes, 0) / 1000
    rows.push({ Lines: lines, Review, Requests: s.calls.length, kB, Seconds: ms / 1000, Outcome: s.summary().outcome })
  }
  return rows
}

export async function reviews() {
  for (const version of HOSTS)
    report(`Reviews on OpenCode ${version}`, [...(await measure(version, 2000)), ...(await measure(version, 20_000))])
}
