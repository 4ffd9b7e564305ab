import { describe, expect, test } from "bun:test"
import { READING_STEPS } from "../../lib/hosts/opencode/seat.ts"
import { HOSTS } from "../support/hosts.ts"
import { realHost } from "../support/real-host.ts"
import { debater } from "../support/scripts.ts"

const THREE = "--agents advocate,critic,reviewer"
const MODELS = ["scripted/alpha", "scripted/beta", "scripted/gamma"]

/** A debate of three in which the model `gamma`, the reviewer's, misbehaves. */
async function withFault(version, fault, { rounds = 1, settings, ...more } = {}) {
  let asked = 0
  const script = (call) => (call.model === "gamma" ? (fault(call, asked++) ?? debater(99)(call)) : debater(99)(call))
  const s = await realHost(version, {
    script,
    settings: { models: MODELS, termination: { enable_stalemate_detection: false }, ...settings },
    ...more,
  })
  const said = await s.chat.command("debate", `--rounds ${rounds} ${THREE} Which?`)
  const turn = s.run().turns.get("round/1/reviewer")
  return {
    ...s,
    said,
    turn,
    kinds: turn.attempts.map(({ failure }) => failure?.kind ?? "ok"),
    requests: s.calls.filter(({ model }) => model === "gamma"),
  }
}

const OVERFLOW = {
  status: 400,
  code: "context_length_exceeded",
  message: "This model's maximum context length is 8192 tokens.",
}

describe.each(HOSTS)("OpenCode %d", (version) => {
  test.concurrent.each([
    ["400", { status: 400 }, "provider_error", 1],
    ["401", { status: 401 }, "auth", 1],
    ["429 for ever", { status: 429, message: "Rate limit reached" }, "rate_limit", 3],
    [
      "a Retry-After of an hour",
      { status: 429, message: "Rate limit reached", headers: { "retry-after": "3600" } },
      "rate_limit",
      1,
    ],
    ["500 for ever", { status: 500 }, "provider_error", 3],
    ["a reset connection", { reset: true }, "provider_error", 3],
    ["a stream with no finish reason", { text: "POSITION: half", finish: null }, "provider_error", 3],
    ["an empty body", { emptyBody: true }, "provider_error", 3],
    ["a finish reason that is an error", { text: "POSITION: odd", finish: "upstream_error" }, "provider_error", 3],
    ["calls to a missing tool", { tools: [["nope", {}]] }, "provider_error", 5],
    ["an empty reply", { text: "" }, "empty", 3],
    ["the output limit", { text: "POSITION: cut", finish: "length" }, "truncated", version === 1 ? 1 : 3],
    ["a content filter", { text: "", finish: "content_filter" }, "filtered", 1],
    ["a reply past the limit", { text: "x".repeat(1_100_000), hang: true }, "truncated", 1],
    ["an overflow", OVERFLOW, "overflow", 1],
  ])("%s is classified and bounded, and is no answer", async (_, reply, kind, requests) => {
    const s = await realHost(version, { script: () => reply })
    await s.chat.command("moot", "advise Why?")
    const [{ attempts }] = s.run().turns.values()
    expect([attempts.at(-1).failure?.kind, s.calls.length]).toEqual([kind, requests])
    expect(s.summary()).toMatchObject({ status: "paused", outcome: null })
    expect(await s.chat.children()).toEqual([])
  })

  test.concurrent("a ballot in a reply that broke off is never a vote, and the other seats go on", async () => {
    const s = await withFault(version, () => ({ text: "POSITION: half", finish: null }))
    expect([s.turn.outcome.failure?.kind, s.requests.length]).toEqual(["provider_error", 3])
    expect(s.summary()).toMatchObject({ status: "finished", provisional: true, failed: ["reviewer"] })
    expect(s.summary().tallies[0].choices.flatMap(({ seats }) => seats)).toEqual(["advocate", "critic"])
    expect(await s.chat.children()).toEqual([])
  })

  test.concurrent("a passing fault is retried, and words in a reply are no fault", async () => {
    const s = await withFault(version, (_, asked) =>
      asked ? "Error 429: rate limit, unauthorized.\nPOSITION: Retry" : { status: 503 },
    )
    expect(s.kinds).toEqual(["provider_error", "ok"])
    expect(s.summary().provisional).toBe(false)
  })

  test.concurrent("a fallback takes over and is named, and the dead model is not asked again", async () => {
    const models = [...MODELS.slice(0, 2), { model: "scripted/gamma", fallback: ["scripted/delta"] }]
    const s = await withFault(version, () => ({ status: 401 }), { rounds: 3, settings: { models } })
    expect([s.turn.outcome.model.id, s.requests.length, s.summary().provisional]).toEqual(["scripted/delta", 1, false])
    expect(s.said).toContain("scripted/delta answered for reviewer, as the fallback of scripted/gamma.")
  })

  test.concurrent("an answer that fills the window stands, and OpenCode's compaction never answers for the seat", async () => {
    const s = await withFault(version, () => ({
      text: "POSITION: Full",
      usage: { prompt_tokens: 199_000, completion_tokens: 900 },
    }))
    expect([s.turn.outcome.text, s.requests.length]).toEqual(["POSITION: Full", 1])
  })

  test.concurrent("a seat that uses up its steps answers with what it has read, and every step is counted", async () => {
    const usage = { prompt_tokens: 1000, completion_tokens: 10 }
    const read = ["moot_read", { path: "a.txt" }]
    const reader = (call) => (call.tools.length ? { tools: [read], usage } : { text: "POSITION: Enough", usage })
    const s = await withFault(version, reader, { files: { "a.txt": "The fact." } })
    expect(s.kinds).toEqual(["step_limit", "ok"])
    expect(s.requests.at(-1).prompt).toMatch(/The fact\..*Answer now/s)
    const { tokens, cost } = s.summary().seats.find(({ name }) => name === "reviewer")
    expect(tokens.input).toBe(1000 * (READING_STEPS + 1))
    expect(cost).toBeCloseTo((READING_STEPS + 1) * 0.00102, 6)
  })

  test("a silent seat is cut once the others have a quorum, and is not waited for again", async () => {
    const s = await withFault(version, () => ({ hang: "silent" }), {
      rounds: 3,
      settings: { limits: { silence_ms: 1500 } },
    })
    expect(s.turn.outcome.failure).toMatchObject({ kind: "timeout", message: expect.stringContaining("no response") })
    expect(s.requests.map(({ open }) => open)).toEqual([false])
    expect(s.summary()).toMatchObject({ rounds: 3, cost: null })
  })

  test("a response that has begun has until the turn's timeout", async () => {
    const s = await withFault(version, () => ({ text: "Thinking", hang: true }), {
      settings: { limits: { silence_ms: 1500, turn_timeout_ms: 5000 } },
    })
    expect(s.turn.outcome.failure).toEqual({ kind: "timeout", message: "no whole answer after 5.0 s" })
    expect(s.requests.map(({ open }) => open)).toEqual([false])
  })

  test("without a quorum the run pauses, says why, and resumes without paying twice", async () => {
    const s = await realHost(version, {
      script: (call) => (call.seat === "critic" && call.round === 2 ? { status: 401 } : debater()(call)),
    })
    expect(await s.chat.command("debate", "Which?")).toMatch(
      /## Paused.*critic \(scripted\/lead\) failed.*refused the login.*\(auth, .*\/moot resume/s,
    )
    expect(s.summary()).toMatchObject({ status: "paused", outcome: null })
    s.provider.script = debater()
    s.calls.length = 0
    expect(await s.chat.command("moot", "resume")).toContain("## Verdict")
    expect(s.calls.map(({ seat }) => seat)).toEqual(["critic", "moderator"])
    expect(s.summary().provisional).toBe(false)
  })

  test("a model that has gone since the run began is a failure with its cause", async () => {
    const s = await realHost(version, { script: () => ({ status: 401 }), settings: { models: ["scripted/alpha"] } })
    await s.chat.command("debate", "Which?")
    const config = await Bun.file(`${s.root}/opencode.json`).json()
    delete config.provider.scripted.models.alpha
    await Bun.write(`${s.root}/opencode.json`, JSON.stringify(config))
    await s.server.closeProject(s.root)
    expect(await s.chat.command("moot", "resume")).toMatch(/## Paused.*provider_error, .*alpha/s)
    expect(s.calls).toHaveLength(2)
  })

  test("a model with no price costs unknown, never zero", async () => {
    const s = await realHost(version, { settings: { models: ["scripted/unpriced"], judge: "scripted/unpriced" } })
    expect(await s.chat.command("debate", "--rounds 1 Which?")).toContain("Cost: unknown")
    expect(s.summary().cost).toBeNull()
  })
})
