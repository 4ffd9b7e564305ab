import { HOSTS } from "../support/hosts.ts"
import { inputCost, mockOf } from "../support/protocols.ts"
import { realHost } from "../support/real-host.ts"
import { commitAll } from "../support/scratch.ts"
import { report } from "./measure.ts"
import { prose, proseFile } from "./prose.ts"
import { EVERY_ROUND, TOPIC } from "./workloads.ts"

/* Anthropic's protocol and cache rules, at $3 and $15 a million tokens. A reply takes 0.1 s, and 0.1 ms a character. */

const PRICE = { input: 3e-6, output: 15e-6 }
const FILES = Object.fromEntries([1, 2, 3].map((number) => [`src/f${number}.txt`, proseFile(number, 5000)]))
const PLAN = Array.from(
  { length: 70 },
  (_, step) => `${step}. ${prose(`step ${step}`, 95).replaceAll("\n", " ")}`,
).join("\n")
const steps = ({ body }) => body.messages.filter(({ role }) => role === "assistant").length

function arguing(call) {
  if (call.raw.includes("SIDE: <")) return "SIDE: PostgreSQL\nSIDE: MySQL"
  return `${prose(call.raw, 2390)}\nVOTE: ${call.raw.includes("You are critic") ? "B" : "A"}`
}

const reading = (files) => (call) => {
  const isOpening = call.raw.includes("<project-files>")
  return isOpening && steps(call) < files ? { read: `src/f${(steps(call) % 3) + 1}.txt` } : arguing(call)
}

function revising({ raw }) {
  if (raw.includes("You are the drafter")) return PLAN
  const line = PLAN.split("\n")[40]
  return raw.includes("Back up first")
    ? "YES"
    : `REASON: ${prose("reason", 300)}\n<<<<<<< SEARCH\n${line}\n=======\n${line} Back up first.\n>>>>>>> REPLACE`
}

/** OpenCode with no plugin: the lead passes every argument of a debate between subagents. */
function relaying(version) {
  return (call) => {
    if (!call.body.tools?.some(({ name }) => name === "edit")) return prose(call.raw, 2400)
    const results = call.body.messages.flatMap(({ content }) => content).filter(({ type }) => type === "tool_result")
    const said = (some) =>
      some
        .map(({ content }) => (typeof content === "string" ? content : content.map(({ text }) => text).join("")))
        .join("\n")
    const agent = version === 1 ? { subagent_type: "voice" } : { agent: "voice" }
    const delegate = (prompt) => [version === 1 ? "task" : "subagent", { description: "Argue", prompt, ...agent }]
    if (results.length > 6) return said(results.slice(-1))
    if (results.length === 6) return { tools: [delegate(`Judge: ${TOPIC}\n${said(results)}`)] }
    return { tools: [0, 1].map((seat) => delegate(`Seat ${seat}: ${TOPIC}\n${said(results.slice(-2))}`)) }
  }
}

async function measure(version, { name, script, command, config, models = { "claude-x": {} }, ...project }) {
  let written = 0
  const paced = async (call) => {
    const reply = script(call)
    const chars = typeof reply === "string" ? reply.length : JSON.stringify(reply).length
    written += chars
    await Bun.sleep(100 + chars / 10)
    return reply
  }
  const mock = await mockOf("anthropic", paced, models)
  const s = await realHost(version, { prepare: commitAll, ...project, config: { ...mock.config, ...config } })
  await (command ? s.chat.command(...command) : s.chat.say(TOPIC))
  const { paid, uncached } = inputCost(mock.calls)
  return {
    Workload: name,
    Requests: mock.calls.length,
    kB: mock.calls.reduce((sum, { raw }) => sum + raw.length, 0) / 1000,
    "Characters written": written,
    "Input cost over no cache": paid / uncached,
    Cents: 100 * (paid * PRICE.input + (written / 4) * PRICE.output),
  }
}

export async function dollars() {
  for (const version of HOSTS) {
    const debate = { script: arguing, settings: EVERY_ROUND }
    const withFile = {
      ...debate,
      files: { "notes.md": prose("notes", 50_000) },
      command: ["debate", `--file notes.md ${TOPIC}`],
    }
    const three = { "claude-x": {}, "claude-y": {}, "claude-z": {} }
    const voice = { mode: "subagent", description: "Argues", prompt: "Argue.", permission: { "*": "deny" } }
    const cases = [
      { name: "Debate", ...debate, command: ["debate", TOPIC] },
      { name: "Debate, relay", script: relaying(version), config: { plugin: undefined, agent: { voice } } },
      { name: "Debate with a 50 kB file", ...withFile },
      {
        name: "The same on three models",
        ...withFile,
        models: three,
        settings: { ...EVERY_ROUND, models: ["anthropic/claude-y", "anthropic/claude-z"] },
      },
      { name: "One round with that file", ...withFile, command: ["moot", `ask --file notes.md ${TOPIC}`] },
      ...[3, 6, 20].map((files) => ({
        name: `Reading ${files} files`,
        script: reading(files),
        files: FILES,
        settings: { limits: { max_cost: null } },
        command: ["debate", `--rounds 2 ${TOPIC}`],
      })),
      {
        name: "ricks, one fault in a 7 kB plan",
        script: revising,
        command: ["ricks", "--models anthropic/claude-x,anthropic/claude-x Plan it"],
      },
    ]
    const rows = []
    for (const each of cases) rows.push(await measure(version, each))
    report(`Dollars on OpenCode ${version}`, rows)
  }
}
