import { openChat } from "../support/chat.ts"
import { HOSTS } from "../support/hosts.ts"
import { realHost } from "../support/real-host.ts"
import { commitAll } from "../support/scratch.ts"
import { ballotOf, isSeat, leadCalling } from "../support/scripts.ts"
import { median, middle, report, timed } from "./measure.ts"
import { prose } from "./prose.ts"

/* A seat's call takes 2 s and returns 2,400 characters, a lead's takes 1 s, and the seats never agree. */

export const TOPIC = "PostgreSQL or MySQL for a high-write log?"
export const FIVE = ["advocate", "critic", "researcher", "bridge", "reviewer"]
export const OPTIONS = ["PostgreSQL", "MySQL", "ClickHouse", "Cassandra", "SQLite"]
export const EVERY_ROUND = { termination: { enable_stalemate_detection: false } }
/** The overhead is a few tenths of a second, and one run of it is mostly noise. */
const RUNS = 3
const FOUR_MODELS = { models: ["alpha", "beta", "gamma", "delta"].map((name) => `scripted/${name}`) }

export function seatReply(call) {
  if (call.phase === "sides") return "SIDE: PostgreSQL\nSIDE: MySQL"
  const index = FIVE.indexOf(call.seat)
  const flips = call.round % 2 === 0 && index === 0
  const ballots = {
    position: call.input?.findsSides ? `VOTE: ${"ABCDE"[index]}` : `POSITION: Use ${OPTIONS[index]}`,
    draft: `VOTE: ${flips ? "yes" : "no"}`,
    option: `VOTE: ${OPTIONS[index]}`,
    letter: `VOTE: ${"ABCDE"[index]}`,
  }
  const ballot = index < 0 ? "" : ballots[ballotOf(call)]
  return `${prose(call.raw, 2399 - ballot.length)}\n${ballot}`
}

/** OpenCode with no plugin: the lead passes every argument between subagents that have no tools. */
function relayLead(version, seats, rounds) {
  return ({ results }) => {
    const delegate = (prompt) => [
      version === 1 ? "task" : "subagent",
      { description: "Argue", prompt, ...(version === 1 ? { subagent_type: "voice" } : { agent: "voice" }) },
    ]
    const done = results.length / seats
    if (done > rounds) return results.at(-1)
    if (done === rounds) return { tools: [delegate(`Judge: ${TOPIC}\n${results.join("\n")}`)] }
    return {
      tools: Array.from({ length: seats }, (_, seat) =>
        delegate(`Seat ${seat}: ${TOPIC}\n${results.slice(-seats).join("\n")}`),
      ),
    }
  }
}

async function measure(version, { name, seconds, lead, command, ...project }) {
  let pace = 0
  const script = async (call) => {
    const seated = isSeat(call) || !call.tools.includes("edit")
    await Bun.sleep(pace * (seated ? 2000 : 1000))
    return seated ? seatReply(call) : lead(call)
  }
  const s = await realHost(version, { script, prepare: commitAll, ...project })
  s.provider.sides = script
  const run = (chat) => (command ? chat.command(...command) : chat.say(TOPIC))
  await run(s.chat)
  // A server that is in use has started the seats' own instance, which takes a slow turn.
  pace = 1
  if (!project.config) await s.chat.command("moot", "advise Warm up")
  const samples = []
  while (samples.length < RUNS) {
    const chat = await openChat(s.server, s.root)
    s.calls.length = 0
    s.provider.sideCalls.length = 0
    samples.push(await timed(() => run(chat)))
  }
  const ms = middle(samples)
  s.calls.push(...s.provider.sideCalls)
  const kB = s.calls.reduce((sum, { bytes }) => sum + bytes, 0) / 1000
  return {
    Workload: name,
    Requests: s.calls.length,
    kB,
    Seconds: ms / 1000,
    "Model time": seconds,
    Ratio: ms / 1000 / seconds,
  }
}

/** What the host itself takes: no plugin, no git and no chat, only a fresh session for each turn of each step. */
async function hostAlone(version, name, steps) {
  const script = (call) => Bun.sleep(2000).then(() => prose(call.raw, 2400))
  const agent = { voice: { mode: "primary", prompt: "Argue.", permission: { "*": "deny" } } }
  const s = await realHost(version, { script, config: { plugin: undefined, agent, default_agent: "voice" } })
  const turn = async () => (await openChat(s.server, s.root)).say(TOPIC)
  await turn()
  const ms = await median(RUNS, async () => {
    s.calls.length = 0
    for (const seats of steps) await Promise.all(Array.from({ length: seats }, turn))
  })
  const seconds = 2 * steps.length
  return {
    Workload: name,
    Requests: s.calls.length,
    Seconds: ms / 1000,
    "Model time": seconds,
    Ratio: ms / 1000 / seconds,
  }
}

export async function workloads() {
  for (const version of HOSTS) {
    const options = OPTIONS.map((option) => `--option ${option}`).join(" ")
    const discussion = `--rounds 4 --agents ${FIVE} ${options} ${TOPIC}`
    const voice = { voice: { mode: "subagent", description: "Argues", prompt: "Argue.", permission: { "*": "deny" } } }
    const relay = (seats, rounds) => ({
      config: { plugin: undefined, agent: voice },
      lead: relayLead(version, seats, rounds),
      seconds: 2 * rounds + 2,
    })
    const cases = [
      { name: "Debate, by command", seconds: 10, settings: EVERY_ROUND, command: ["debate", TOPIC] },
      {
        name: "Debate, as a tool",
        seconds: 10,
        settings: EVERY_ROUND,
        lead: leadCalling("group_discuss", { topic: TOPIC }),
      },
      { name: "Debate, relay", ...relay(2, 3) },
      { name: "Discussion, by command", seconds: 10, settings: EVERY_ROUND, command: ["discuss", discussion] },
      {
        name: "Discussion, as a tool",
        seconds: 10,
        settings: EVERY_ROUND,
        lead: leadCalling("group_discuss", {
          topic: TOPIC,
          mode: "collaborative",
          rounds: 4,
          agents: FIVE,
          options: OPTIONS,
        }),
      },
      { name: "Discussion, relay", ...relay(5, 4) },
      {
        name: "Council, by command",
        seconds: 4,
        settings: FOUR_MODELS,
        command: ["design-lab:ask", `--workflow ask ${TOPIC}`],
      },
      { name: "Council, relay", ...relay(4, 1) },
      { name: "Discussion, stopping at its stalemate", seconds: 6, command: ["discuss", discussion] },
    ]
    const rows = []
    for (const each of cases.filter(({ name }) => name.match(process.env.ONLY ?? "")))
      rows.push(await measure(version, each))
    rows.push(await hostAlone(version, "Discussion, OpenCode alone", [5, 5, 5, 5, 1]))
    rows.push(await hostAlone(version, "Council, OpenCode alone", [4, 1]))
    report(`Workloads on OpenCode ${version}, warm`, rows)
  }
}
