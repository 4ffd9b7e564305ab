import { describe, expect, test } from "bun:test"
import { capIn, ROUTES, worstSpend } from "../bench/limits.ts"
import { prose } from "../bench/prose.ts"
import { HOSTS } from "../support/hosts.ts"
import { providerServer } from "../support/opencode.ts"
import { inputCost, mockOf } from "../support/protocols.ts"
import { realHost } from "../support/real-host.ts"

const fieldsIn = (calls) =>
  calls.flatMap(({ raw }) => raw.match(/max_output_tokens|prompt_cache_(?:options|br)/g) ?? [])

async function on(version, mock, project = {}) {
  const server = await providerServer(version)
  return realHost(version, { server, ...project, config: { ...mock.config, ...project.config } })
}

describe.each(HOSTS)("OpenCode %d", (version) => {
  test.concurrent("OpenAI's answers are capped where an API key pays for them", async () => {
    const { said, dollars } = await worstSpend(version, ROUTES["OpenAI, API key"])
    expect(said).toMatch(/## Paused.*limits\.max_cost/s)
    expect(dollars).toBeWithin(0.5, 1.02)
  })

  test.concurrent("a ChatGPT login gets no field that it refuses, and is asked only if its longest answer fits", async () => {
    const dear = await worstSpend(version, ROUTES["ChatGPT login"])
    expect(dear.calls).toEqual([])
    expect(dear.said).toMatch(/cannot be capped.*\$23\.\d\d\. Set limits\.max_cost/)
    const cheap = await worstSpend(version, ROUTES["ChatGPT login"], { output: 3, isCutOff: false })
    expect([cheap.calls.length, fieldsIn(cheap.calls)]).toEqual([2, []])
  })

  test.concurrent("a gateway that refuses a cap is asked again without one, within the limit", async () => {
    const gateway = { ...ROUTES["OpenAI, API key"], refusesCap: true }
    const { said, dollars } = await worstSpend(version, gateway, { output: 3, isCutOff: false })
    expect(said).toContain("cannot be capped")
    expect(dollars).toBeWithin(0.5, 1)
  })

  test.concurrent("a cap never asks for more than the context has room for", async () => {
    const limit = { context: 262_144, output: 262_144 }
    const mock = await mockOf("openai-compatible", () => "Advice.", { m: { limit } })
    const files = { "a.md": prose("a", 80_000) }
    const s = await on(version, mock, { files, settings: { limits: { max_cost: 3.9 } } })
    await s.chat.command("moot", "advise --file a.md Why?")
    const [{ body, usage }] = mock.calls
    expect(usage.input_tokens + capIn(body)).toBeLessThan(limit.context)
  })

  test.concurrent("Gemini's thinking leaves room for an answer under a cap", async () => {
    const variants = { max: { thinkingConfig: { thinkingBudget: 31_999 } } }
    const model = { reasoning: true, variants, limit: { context: 1_000_000, output: 65_536 } }
    const mock = await mockOf("google", () => "Advice.", { "gemini-2.5-pro": model })
    const s = await on(version, mock, { settings: { default_variant: "max", limits: { max_cost: 0.3 } } })
    await s.chat.command("moot", "advise Why?")
    const { maxOutputTokens, thinkingConfig } = mock.calls[0].body.generationConfig
    expect(maxOutputTokens).toBeWithin(15_000, 20_000)
    expect(thinkingConfig.thinkingBudget).toBeWithin(1024, maxOutputTokens - 4000)
  })

  test.concurrent.each(version === 1 ? [false] : [false, true])(
    "GPT-5.6's cache is written only where it is read again (over a WebSocket: %p)",
    async (hasSocket) => {
      const script = ({ raw }) => `VOTE: ${raw.includes("You are critic") ? "y" : "x"}`
      const mock = await mockOf("openai", script, { "gpt-5.6-x": {}, "gpt-5": {} }, { hasSocket })
      const settings = { termination: { enable_stalemate_detection: false } }
      const s = await on(version, mock, { settings, files: { "a.md": prose("a", 50_000) } })
      const share = async (...command) => {
        mock.calls.length = 0
        await s.chat.command(...command)
        const { paid, uncached } = inputCost(mock.calls)
        return paid / uncached
      }
      expect(await share("debate", "--file a.md --option x --option y Which?")).toBeLessThan(0.55)
      expect(mock.calls.filter(({ raw }) => !/independent experts|impartial judge/.test(raw))).toEqual([])
      expect(mock.calls.map(({ body }) => body.type === "response.create")).toEqual(Array(7).fill(hasSocket))
      expect(await share("moot", "advise --file a.md Which?")).toBe(1)
      mock.script = () => (mock.calls.length % 3 ? { read: "a.md" } : "An answer.")
      await share("moot", "advise Which?")
      expect(mock.calls.map(({ body }) => body.prompt_cache_options?.mode)).toEqual(["explicit", undefined, undefined])
      mock.script = script
      await share("moot", "ask --models openai/gpt-5 --file a.md Which?")
      expect(fieldsIn(mock.calls.filter(({ body }) => body.model === "gpt-5"))).toEqual([])
    },
  )

  test.concurrent.each([
    ["openai-compatible", ["recitation", "blocklist", "prohibited_content", "guardrail_intervened"], "filtered"],
    ["openai-compatible", ["unheard_of"], "provider_error"],
    ["google", ["RECITATION"], "filtered"],
    ["anthropic", ["unheard_of"], "provider_error"],
  ])("a reply from %s that ends in %j is not whole", async (protocol, endings, kind) => {
    const mock = await mockOf(protocol)
    const s = await on(version, mock)
    for (const finish of endings) {
      const replies = [{ text: "Half", finish }]
      mock.script = () => replies.pop() ?? "Advice."
      await s.chat.command("moot", "advise Why?")
      expect([...s.run().turns.values()][0].attempts[0].failure?.kind).toBe(kind)
    }
  })
})

test("where OpenCode 1 leaves the cap out, as for Copilot's GPT, no request goes out that could pass the limit", async () => {
  const route = { protocol: "openai-compatible", provider: "github-copilot", model: "gpt-4.1" }
  const { said, calls } = await worstSpend(1, route)
  expect([calls.length, said]).toEqual([0, expect.stringContaining("github-copilot/gpt-4.1 cannot be capped")])
})
