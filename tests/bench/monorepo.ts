import { openChat } from "../support/chat.ts"
import { HOSTS } from "../support/hosts.ts"
import { projectFor, serve } from "../support/opencode.ts"
import { scriptedProvider } from "../support/provider.ts"
import { readRun } from "../support/real-host.ts"
import { commitAll, until, write } from "../support/scratch.ts"
import { isSeat } from "../support/scripts.ts"
import { middle, report, timed } from "./measure.ts"
import { EVERY_ROUND, FIVE, OPTIONS, seatReply, TOPIC } from "./workloads.ts"

/* The Discussion in a repository of 50,000 files, and the user's own turn beside eight seats there. */

export function largeRepository(root) {
  for (let folder = 0; folder < 500; folder++)
    write(
      root,
      Object.fromEntries(
        Array.from({ length: 100 }, (_, file) => [`packages/p${folder}/f${file}.js`, `// ${folder} ${file}\n`]),
      ),
    )
  return commitAll(root)
}

/** Each seat opens with a glob and a search of the whole repository, and then reads a file. No two ask for the same. */
function readingStep({ seat, round, results }) {
  const index = FIVE.indexOf(seat)
  const steps = [
    ["moot_glob", { pattern: `**/p${index}/f1*.js` }],
    ["moot_grep", { pattern: `^// 4${index} 7\\d$` }],
    ["moot_read", { path: `packages/p${index}/f1.js` }],
  ]
  const step = round === 1 && steps[results.length]
  return step && { tools: [step] }
}

export async function monorepo() {
  let pace = 0
  let reads = false
  const script = async (call) => {
    if (!isSeat(call)) return "Done."
    await Bun.sleep(pace)
    return (reads && readingStep(call)) || seatReply(call)
  }
  const provider = await scriptedProvider(script)
  const root = largeRepository(projectFor(provider, { settings: EVERY_ROUND }))
  const discussion = `--rounds 4 --agents ${FIVE} ${OPTIONS.map((option) => `--option ${option}`).join(" ")} ${TOPIC}`
  const rows = []
  for (const version of HOSTS) {
    const server = await serve(version)
    const [chat, other] = [await openChat(server, root), await openChat(server, root)]
    await chat.say("Hello")
    pace = 2000
    const ratio = async (calls) => (await timed(() => other.command("discuss", discussion))) / (calls * pace)
    const [first, warm] = [await ratio(5), await ratio(5)]
    reads = true
    const reading = await ratio(8)
    reads = false
    const [alone, beside] = [[], []]
    for (let trial = 0; trial < 5; trial++) {
      alone.push(await timed(() => chat.say("Hello")))
      // The turn begins with the run, so that it meets the start of all eight seats.
      const before = readRun(root).id
      const going = other.command("moot", `ask --models ${Array(8).fill("scripted/beta")} ${TOPIC}`)
      await until(() => readRun(root).id !== before)
      beside.push(await timed(() => chat.say("Hello")))
      await going
    }
    rows.push({
      OpenCode: version,
      "First run": first,
      "Later runs": warm,
      "Seats that search and read": reading,
      "Own turn, ms": middle(alone),
      "Beside eight seats": middle(beside) / middle(alone),
    })
    await server.kill()
  }
  report("Monorepo: wall time over model time", rows)
}
