import { describe, expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { tokensOf } from "../../../lib/base/tokens.ts"
import { failing, inProcess } from "../../support/in-process.ts"
import { debater, isRepair, isVerdict } from "../../support/scripts.ts"

const MODELS = ["scripted/alpha", "scripted/beta", "scripted/gamma"]
const NO_STALEMATE = { termination: { enable_stalemate_detection: false } }
const stubborn = debater(99)
const THREE = "--agents advocate,critic,reviewer"

describe("a debate", () => {
  test("opens sealed, then shows the last round whole, a digest of the rest, and no model's name", async () => {
    const t = inProcess({ script: stubborn, settings: { models: MODELS, ...NO_STALEMATE } })
    await t.moot("debate Which?")
    const [opening, , second, , third, , verdict] = t.calls.map(({ prompt }) => prompt)
    expect(opening).not.toContain("<argument")
    expect(second).toContain("critic argues in round 1.")
    expect(third).toContain("critic argues in round 2.")
    expect(third).not.toContain("argues in round 1.")
    expect(third).toContain("Round 1. advocate: Use PostgreSQL; critic: Use MySQL")
    expect(verdict.match(/argues in round/g)).toHaveLength(6)
    expect(t.calls.filter(({ system, prompt }) => /scripted|alpha|beta/.test(system + prompt))).toEqual([])
    expect(t.summary()).toMatchObject({
      outcome: "split",
      stop: "round_limit",
      rounds: 3,
      dissent: [{ seat: "advocate" }, { seat: "critic" }],
    })
  })

  test("hands out the options as sides, and has a rebuttal even when the opening agrees", async () => {
    const t = inProcess({ script: debater(1) })
    await t.moot("debate --option X --option Y --option Z Which?")
    expect(t.calls.slice(0, 2).map(({ prompt }) => /argue for "(.)"/.exec(prompt)[1])).toEqual(["X", "Y"])
    expect(t.summary()).toMatchObject({ outcome: "consensus", rounds: 2 })
    expect(await t.json("debate --rounds 1 --option X --option Y Which?")).toMatchObject({
      outcome: "consensus",
      rounds: 1,
    })
  })

  test("reads agreement from ballots, never from prose: one repair turn, then an abstention", async () => {
    const t = inProcess({ script: () => "I do not agree with the others." })
    const { tallies, outcome } = await t.json("debate --rounds 1 Which?")
    expect(t.calls.filter(isRepair)).toHaveLength(2)
    expect([outcome, tallies[0].agreement, tallies[0].abstained]).toEqual(["split", 0, ["advocate", "critic"]])
  })

  test("counts a repaired ballot, and keeps the first reply as the argument", async () => {
    const t = inProcess({ script: (call) => (isRepair(call) ? "VOTE: Y" : "The long argument.") })
    const { tallies } = await t.json("debate --rounds 1 --option X --option Y Which?")
    expect(tallies[0].choices).toEqual([{ letter: "B", text: "Y", seats: ["advocate", "critic"] }])
    expect(t.calls.at(-1).prompt).toContain("The long argument.")
  })

  test("letters a position that is added later", async () => {
    const script = (call) =>
      call.round === 1
        ? stubborn(call)
        : call.round === 2 && call.seat === "critic"
          ? "POSITION: Use both"
          : `VOTE: ${call.round === 2 ? "A" : "C"}`
    const { tallies } = await inProcess({ script }).json("debate Which?")
    expect(tallies.at(-1).choices).toEqual([{ letter: "C", text: "Use both", seats: ["advocate", "critic"] }])
  })

  test("makes no consensus by losing its dissenter, and says that it is provisional", async () => {
    const t = inProcess({ script: (call) => (call.seat === "critic" && call.round > 1 ? failing() : stubborn(call)) })
    const { text } = await t.moot(`debate ${THREE} --option X --option Y Which?`)
    expect(t.summary()).toMatchObject({
      outcome: "split",
      provisional: true,
      failed: ["critic"],
      dissent: [{ seat: "critic", choice: "Y" }],
    })
    expect(text).toMatch(/## Verdict.*## Tally.*## Dissent.*## Failed seats.*provisional/s)
    expect(t.calls.at(-1).prompt).not.toContain("scripted provider_error")
  })

  test("still gives the tally and the arguments when the judge fails", async () => {
    const t = inProcess({ script: (call) => (isVerdict(call) ? failing("auth") : stubborn(call)) })
    const { text, exit } = await t.moot("debate Which?")
    expect(exit).toBe(3)
    expect(text).toMatch(/## Paused.*moderator.*auth.*moot resume.*## Tally.*critic argues in round 2/s)
  })
})

describe("collaboration without options", () => {
  test("redrafts until the seats accept, and the accepted draft is the verdict", async () => {
    const t = inProcess({ script: debater(3) })
    const summary = await t.json("discuss --agents advocate,critic Plan it")
    expect(summary).toMatchObject({ outcome: "consensus", rounds: 3, verdict: "The joint plan, draft 3." })
    expect(t.calls.some(isVerdict)).toBe(false)
  })

  test("does not carry a failed seat's yes over to a new draft", async () => {
    const script = (call) => (call.seat === "reviewer" && call.round === 3 ? failing() : debater(3)(call))
    expect(await inProcess({ script }).json(`discuss ${THREE} Plan it`)).toMatchObject({
      outcome: "split",
      provisional: true,
    })
  })

  test("seats each configured model once, or three seats if there are fewer than two", async () => {
    const seated = async (models) =>
      (await inProcess({ settings: { models } }).json("discuss --rounds 1 Plan it")).seats.map(({ model }) => model)
    expect(await seated(MODELS.slice(0, 2))).toEqual(["scripted/alpha", "scripted/beta", "scripted/lead"])
    expect(await seated(["scripted/beta"])).toEqual([
      "scripted/beta",
      "scripted/beta",
      "scripted/beta",
      "scripted/lead",
    ])
  })
})

describe("seating", () => {
  test("seats cycle through the models, and the moderator stands outside the cycle", async () => {
    const t = inProcess({ settings: { models: MODELS.slice(0, 2), judge: "scripted/delta" } })
    const { seats } = await t.json("debate --rounds 1 --agents advocate,moderator,critic,reviewer Which?")
    expect(seats.map(({ name, model }) => `${name} ${model.slice(9)}`)).toEqual([
      "clerk delta",
      "advocate alpha",
      "critic beta",
      "reviewer alpha",
      "moderator delta",
    ])
  })

  test("a participant replaces a seat of the same name, and a call's context follows the preset's", async () => {
    const presets = { mine: { agents: ["advocate", "critic"], context: "From the preset.", rounds: 1 } }
    const t = inProcess({ settings: { presets } })
    await t.tool("group_discuss", {
      topic: "x",
      preset: "mine",
      context: "From the call.",
      participants: [{ name: "critic", role: "Latency" }],
    })
    expect(t.calls.map(({ seat }) => seat)).toEqual(["advocate", "critic", "moderator"])
    expect(t.calls[1].prompt).toMatch(/From the preset\.\s+From the call\..*Your role: Latency/s)
  })

  test.each(["tech-review", "code-review", "architecture", "brainstorm", "six-hats", "requirements-review"])(
    "the preset %s runs",
    async (preset) => {
      expect((await inProcess().tool("group_discuss", { topic: "x", preset })).json().status).toBe("finished")
    },
  )

  test("a model that is not connected gives way to its fallback or is left out, and the result says so", async () => {
    const t = inProcess({ settings: { models: ["gone/one", { model: "gone/two", fallback: ["scripted/beta"] }] } })
    const { text } = await t.moot("debate Which?")
    expect(text).toContain("gone/one is not connected, so it was left out.")
    expect(text).toContain("gone/two is not connected, so scripted/beta took its place.")
  })

  test("default_variant goes only to models that have it, and null means none", async () => {
    const t = inProcess({
      settings: {
        default_variant: "low",
        models: ["scripted/alpha", "scripted/beta", { model: "scripted/alpha", variant: null }],
      },
    })
    await t.moot(`debate --rounds 1 ${THREE} Which?`)
    expect(t.calls.slice(0, 3).map(({ variant }) => variant)).toEqual(["low", null, null])
  })

  test.each([
    ["--models scripted/nope x", {}, /Unknown model "scripted\/nope".*scripted\/alpha/],
    ["--models scripted/alpha#max x", {}, /variant of scripted\/alpha "max".*high, low/],
    ["x", { models: [{ model: "scripted/beta", variant: "high" }] }, /variant of scripted\/beta/],
    ["x", { models: ["gone/one"] }, /No model in the setting `models` is connected/],
    ["x", { judge: "gone/one" }, /`judge`/],
    ["--preset nope x", {}, /Unknown preset "nope".*tech-review/],
    ["--agents advocate,nope x", {}, /Unknown agent "nope".*critic/],
    ["--agents advocate x", {}, /2 to 12 seats/],
    ["--agents critic,critic x", {}, /Two seats are named/],
    ["--option A x", {}, /at least two options/],
    ["--option A --option a x", {}, /given twice/],
    ["--rounds 11 x", {}, /rounds: expected a whole number from 1 to 10/],
    ["--file .env x", {}, /Cannot attach \.env/],
    ["--models scripted/small --file big.txt x", {}, /too long for advocate/],
    ["x", { disable: ["discuss"] }, /switched off/],
    ["", {}, /Give a topic/],
  ])("debate %s with %j is refused before any spending", async (line, settings, message) => {
    const t = inProcess({ settings, files: { "big.txt": "word ".repeat(4000) } })
    await expect(t.moot(`debate ${line}`)).rejects.toThrow(message)
    expect(t.calls).toEqual([])
    expect(existsSync(join(t.root, ".moot"))).toBe(false)
  })
})

describe("settings change the run", () => {
  const after = async (settings, line = `debate ${THREE} --option X --option Y Which?`) => {
    const t = inProcess({ script: stubborn, settings, files: { "AGENTS.md": "House rules." } })
    return { ...(await t.moot(line)), ...t.summary(), calls: t.calls }
  }

  test("rounds, threshold and stalemate", async () => {
    expect(await after({})).toMatchObject({ stop: "stalemate", rounds: 2 })
    expect(await after({ rounds: 1 })).toMatchObject({ stop: "round_limit", rounds: 1 })
    expect(await after({ consensus: { threshold: 0.6 } })).toMatchObject({ stop: "consensus" })
    expect(await after({ rounds: 5, termination: { stalemate_rounds: 4 } })).toMatchObject({
      stop: "stalemate",
      rounds: 4,
    })
  })

  test("seat_tools, which also decides where the project's instructions go", async () => {
    for (const [seat_tools, turns] of [
      ["opening", 3],
      ["always", 7],
      ["never", 0],
    ]) {
      const { calls } = await after({ seat_tools })
      expect(calls.filter(({ reader }) => reader)).toHaveLength(turns)
      expect(calls.filter(({ system }) => system.includes("House rules."))).toEqual(
        calls.filter(({ reader }) => reader),
      )
    }
  })

  test("verbose and mode", async () => {
    expect((await after({})).text).not.toContain("## Timeline")
    expect((await after({ verbose: true })).text).toContain("## Timeline")
    expect(
      (await inProcess({ settings: { mode: "collaborative" } }).tool("group_discuss", { topic: "x" })).json().kind,
    ).toBe("discussion")
  })
})

describe("context budgets", () => {
  const long = (bytes) => (call) =>
    call.seat && !isVerdict(call) ? `${"reason ".repeat(bytes / 7)}\n${stubborn(call)}` : stubborn(call)
  const summaries = (t) => [...t.run().turns.values()].filter(({ phase }) => phase === "summary")

  test("the judge gets logged summaries of the oldest rounds only when the budget cannot hold them", async () => {
    for (const [context_budget, compacts] of [
      [{ profile: "small" }, true],
      [{ profile: "balanced" }, false],
      [{ input_tokens: 9000 }, true],
    ]) {
      const t = inProcess({ script: long(6000), settings: { context_budget, ...NO_STALEMATE } })
      await t.moot("debate Which?")
      const { prompt } = t.calls.at(-1)
      expect([summaries(t).length > 0, prompt.includes("<summary>"), prompt.includes("argues in round 1.")]).toEqual([
        compacts,
        compacts,
        !compacts,
      ])
      expect(prompt).toContain("critic argues in round 3.")
    }
  })

  test("no prompt outgrows its model's window, and a large seat still reads whole arguments", async () => {
    const t = inProcess({
      script: long(15_000),
      settings: { models: ["scripted/small", "scripted/beta"], judge: "scripted/small" },
    })
    await t.moot("debate Which?")
    const small = t.calls.filter(({ model }) => model === "small")
    expect(new Set(small.map(({ seat }) => seat))).toEqual(new Set(["advocate", "moderator"]))
    expect(Math.max(...small.map(({ system, prompt }) => tokensOf(system + prompt)))).toBeLessThan(4000)
    expect(t.calls.findLast(({ model }) => model === "beta").prompt).toContain("advocate argues in round 1.")
    expect(t.summary().status).toBe("finished")
  })
})

test("a tool's result fits OpenCode's limit, and keeps its tally and run id", async () => {
  const t = inProcess({
    script: (call) => `${"a line of argument\n".repeat(isVerdict(call) ? 6000 : 900)}${stubborn(call)}`,
  })
  const { text } = await t.tool("group_discuss", { topic: "x", verbose: true })
  expect(Buffer.byteLength(text)).toBeLessThan(50 * 1024)
  expect(text.split("\n").length).toBeLessThan(2000)
  expect(text).toMatch(new RegExp(`the verdict\\..*## Tally.*${t.run().id}.*Shortened`, "s"))
})

test("no seat, summary or result is given another's reasoning, and the log keeps it", async () => {
  const script = (call) => `<think>PRIVATE</think>${"reason ".repeat(900)}\n${stubborn(call)}`
  const t = inProcess({ script, settings: { context_budget: { input_tokens: 2000 } } })
  const { text } = await t.moot("debate Which?")
  expect(t.calls.at(-1).prompt).toContain("<summary>")
  expect(t.calls.map(({ prompt }) => prompt).join("") + text).not.toContain("PRIVATE")
  expect((await t.moot("replay")).text).toContain("PRIVATE")
})

test("a joint plan of one round is answered, not split, since nobody voted", async () =>
  expect(await inProcess().json("discuss --rounds 1 Plan it")).toMatchObject({ outcome: "answered", tallies: [] }))

test("a reply past the limit is a failure, and is not logged", async () => {
  const t = inProcess({
    script: (call) => (call.seat === "reviewer" ? `${"x".repeat(2e6)}\nPOSITION: A` : stubborn(call)),
  })
  const { text } = await t.moot(`debate --rounds 1 ${THREE} Which?`)
  expect([text, JSON.stringify(t.run().events).length < 50_000]).toEqual([
    expect.stringContaining("over the limit of 1000000"),
    true,
  ])
})

test.each(["-h", "-?", "--rounds 2 -h"])("debate %s gives help, and costs nothing", async (line) => {
  const t = inProcess()
  expect([(await t.moot(`debate ${line}`)).text, (await t.moot(["debate", "Which one?", "-h"])).text]).toEqual(
    Array(2).fill(expect.stringContaining("moot debate [--preset")),
  )
  for (const args of [["-v"], ["-r", "2", "x"], ["—rounds", "2", "x"], ["Which one?", "--round", "2"]])
    await expect(t.moot(["debate", ...args])).rejects.toThrow(/Unknown flag/)
  expect(t.calls).toEqual([])
  expect((await t.json("debate -- -h or --help?")).topic).toBe("-h or --help?")
})

test("moot.jsonc counts like moot.json, and setup edits it", async () => {
  const t = inProcess({ files: { ".opencode/moot.jsonc": '// Ours\n{ "limits": { "max_cost": 0.0001 } }' } })
  expect([(await t.json("debate Which?")).pause.reason, t.calls]).toEqual(["limit", []])
  expect((await t.json("setup max rounds 2")).saved).toEqual([join(t.root, ".opencode/moot.jsonc")])
})
