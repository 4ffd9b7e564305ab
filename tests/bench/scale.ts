import { readFileSync } from "node:fs"
import { openChat } from "../support/chat.ts"
import { HOSTS } from "../support/hosts.ts"
import { realHost } from "../support/real-host.ts"
import { commitAll, write } from "../support/scratch.ts"
import { codeReviewing, debater, finding, isSeat, leadCalling, planning } from "../support/scripts.ts"
import { report, timed } from "./measure.ts"
import { prose } from "./prose.ts"

/* Models answer at once here, so every second is OpenCode's or this plugin's. */

const limits = { max_cost: null, max_tokens: null }
const models = (count) =>
  Array.from({ length: count }, (_, index) => `scripted/${["alpha", "beta", "gamma", "delta"][index % 4]}`)

const FEATURES = {
  "ricks, rounds": {
    sizes: [10, 100],
    project: (max_rounds) => ({
      settings: { limits, ricks: { max_rounds }, models: models(2) },
      script: (call) =>
        call.seat === "drafter"
          ? prose(0, 2400)
          : `REASON: ${prose(call.raw, 200)}\nPLAN:\n${prose(call.prompt, 2400)}.`,
    }),
    ways: { command: ["ricks", "Plan it"], tool: ["ricks", { task: "Plan it" }], shell: ["ricks", "Plan it"] },
  },
  "code review, lines of diff": {
    sizes: [2000, 20_000],
    project: (lines) => ({
      settings: { limits, models: models(3) },
      script: codeReviewing({ alpha: finding({ file: "src/0.js", quote: "const value7 =" }) }),
      prepare(root) {
        const file = (name) =>
          Array.from({ length: 200 }, (_, line) => `const value${line} = "${prose(`${name} ${line}`, 24)}"`).join("\n")
        write(
          commitAll(root),
          Object.fromEntries(Array.from({ length: lines / 200 }, (_, name) => [`src/${name}.js`, file(name)])),
        )
      },
    }),
    ways: {
      // Each has a focus of its own, or it would build on the last.
      command: ["moot", "review --full"],
      tool: ["design_lab_run", { workflow: "code_review", prompt: "Mind the tool" }],
      shell: ["review", "--full"],
    },
  },
  "discussion, seats": {
    sizes: [2, 12],
    project: (seats) => ({
      settings: { limits, models: models(seats) },
      script: (call) => `${prose(call.raw, 2400)}\n${debater()(call)}`,
    }),
    ways: {
      command: ["discuss", "Plan it"],
      tool: ["group_discuss", { topic: "Plan it", mode: "collaborative" }],
      shell: ["discuss", "Plan it"],
    },
  },
  "plans, models": {
    sizes: [2, 12],
    project: (seats) => ({ settings: { limits, models: models(seats) }, script: planning() }),
    ways: {
      command: ["design-lab:ask", "--workflow plan x"],
      tool: ["design_lab_run", { workflow: "plan", prompt: "x" }],
      shell: ["lab", "--workflow", "plan", "x"],
    },
  },
}

const residentMb = (pid) => Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1000

async function featureRow(version, name, { project, ways }, size) {
  const { script, ...rest } = project(size)
  const lead = leadCalling(...ways.tool)
  const s = await realHost(version, {
    prepare: commitAll,
    ...rest,
    script: (call) => (isSeat(call) ? script(call) : lead(call)),
  })
  await s.chat.command("moot", "list")
  const seconds = async (work) => {
    const ms = await timed(work)
    if (s.summary().status !== "finished") throw new Error(`${name}: ${s.summary().pause?.detail}`)
    return ms / 1000
  }
  const row = {
    Feature: name,
    Size: size,
    "Command, s": await seconds(() => s.chat.command(...ways.command)),
    Turns: s.run().turns.size,
  }
  const chat = await openChat(s.server, s.root)
  row["Tool, s"] = await seconds(() => chat.say("Go"))
  row["Shell, s"] = await seconds(() => s.moot(...ways.shell))
  row["HTML export, s"] = await seconds(() => s.moot("export", "--format", "html"))
  return { ...row, "Server after, MB": residentMb(s.server.pid) }
}

/** From the lead's call to the advisor until its result reaches the lead. */
async function advisorRow(version, messages) {
  const s = await realHost(version, {
    script: leadCalling("advisor", { question: "What now?" }, () => "Advice."),
    prepare: commitAll,
  })
  for (let count = 0; count < messages; count++) {
    const text = prose(count, 200)
    if (version === 1) await s.chat.say(text, { noReply: true })
    else await s.chat.call("POST", `/api/session/${s.chat.id}/synthetic`, { text, resume: false })
  }
  await s.chat.say("Go")
  return {
    Feature: "advisor, messages",
    Size: messages,
    Turns: s.run().turns.size,
    "Tool, s": (s.calls.at(-1).at - s.calls[0].at) / 1000,
    "Server after, MB": residentMb(s.server.pid),
  }
}

export async function scale() {
  for (const version of HOSTS) {
    const rows = []
    for (const [name, feature] of Object.entries(FEATURES))
      for (const size of feature.sizes) rows.push(await featureRow(version, name, feature, size))
    for (const messages of [200, 2000]) rows.push(await advisorRow(version, messages))
    report(`Small and large inputs on OpenCode ${version}, with models that answer at once`, rows)
  }
}
