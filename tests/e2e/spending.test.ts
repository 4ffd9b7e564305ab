import { describe, expect, test } from "bun:test"
import { HOSTS } from "../support/hosts.ts"
import { realHost } from "../support/real-host.ts"
import { debater, isSeat } from "../support/scripts.ts"
import { MOOT } from "../support/shell.ts"

const PRICE = { input: 15, output: 75 }
const FOUR = "--agents advocate,critic,reviewer,researcher"
const files = Object.fromEntries(
  Array.from({ length: 38 }, (_, index) => [`f${index}.txt`, `fact ${index}\n`.repeat(400)]),
)

/** Every model is dear, and the provider keeps its own bill for the seats. */
async function dear(version, script, max_cost = 1) {
  const bill = { dollars: 0 }
  const s = await realHost(version, {
    files,
    settings: { limits: { max_cost } },
    script(call) {
      const given = script(call)
      const { written = 300, ...reply } = typeof given === "string" ? { text: given } : given
      const output = Math.min(written, call.body.max_tokens ?? call.body.max_completion_tokens ?? written)
      const usage = { prompt_tokens: Math.ceil(call.bytes / 4), completion_tokens: output }
      if (isSeat(call)) bill.dollars += (usage.prompt_tokens * PRICE.input + output * PRICE.output) / 1e6
      return { ...reply, usage, ...(output < written && { finish: "length" }) }
    },
    async prepare(root) {
      const config = await Bun.file(`${root}/opencode.json`).json()
      config.provider.scripted.models.lead = { cost: PRICE, limit: { context: 200_000, output: 32_000 } }
      await Bun.write(`${root}/opencode.json`, JSON.stringify(config))
    },
  })
  return { ...s, bill }
}

const reading = (call) =>
  call.tools.length && call.results.length < 38
    ? { tools: [["moot_read", { path: `f${call.results.length}.txt` }]], written: 40 }
    : debater()(call)

describe.each(HOSTS)("OpenCode %d", (version) => {
  test("four seats that would each read 38 files answer with what they have, within the limit", async () => {
    const s = await dear(version, reading)
    await s.chat.command("debate", `${FOUR} --option x --option y Which?`)
    expect(s.bill.dollars).toBeLessThanOrEqual(1.1)
    expect(s.summary().cost).toBeCloseTo(s.bill.dollars, 4)
    expect(s.calls.filter(({ prompt }) => /fact 0.*Answer now/s.test(prompt))).toHaveLength(4)
    expect(s.summary().tallies[0].abstained).toEqual([])
  })

  test("answers that would each cost more than the limit are capped, and pause the run", async () => {
    const s = await dear(version, (call) => ({ text: debater()(call), written: 30_000 }))
    expect(await s.chat.command("debate", `${FOUR} Which?`)).toMatch(/## Paused.*limits\.max_cost/s)
    expect(s.bill.dollars).toBeLessThanOrEqual(1.1)
  })

  test("the chat's model gets one allowance for a message, also through a subagent, and cannot lift the pause", async () => {
    const start = ["group_discuss", { topic: "Which?" }]
    const delegate = [
      version === 1 ? "task" : "subagent",
      { description: "x", prompt: "Debate.", subagent_type: "general", agent: "general" },
    ]
    const steps = {
      "Go.": [[start, start], [delegate], [start], [start], [start]],
      "Debate.": [[start]],
      "Go on.": [[["moot", { action: "resume" }]], [start]],
    }
    const script = (call) => {
      if (isSeat(call)) return debater()(call)
      const made = call.body.messages
        .slice(call.body.messages.findLastIndex(({ role }) => role === "user"))
        .filter(({ role }) => role === "assistant")
      const tools = steps[call.prompt.split("\n").at(-1)]?.[made.length]
      return tools ? { tools } : call.results.join("\n")
    }
    const s = await dear(version, script, 0.5)
    expect(await s.chat.say("Go.")).toMatch(/## Verdict.*Start no other/s)
    expect(s.bill.dollars).toBeLessThanOrEqual(0.55)
    const paused = s.summary()
    expect(paused.pause.reason).toBe("limit")

    expect(await s.chat.say("Go on.")).toMatch(/only the user can lift.*## Verdict/s)
    steps["Try the shell."] = [
      [[version === 1 ? "bash" : "shell", { command: `${MOOT} resume ${paused.id}`, description: "x" }]],
    ]
    expect(await s.chat.say("Try the shell.")).toContain("only the user can lift")
    expect(s.summary(paused.id).status).toBe("paused")
    expect(await s.chat.command("moot", `resume ${paused.id}`)).toContain("## Verdict")
  })
})
