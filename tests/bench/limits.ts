import { HOSTS } from "../support/hosts.ts"
import { providerServer } from "../support/opencode.ts"
import { inputCost, mockOf } from "../support/protocols.ts"
import { realHost } from "../support/real-host.ts"
import { report } from "./measure.ts"
import { prose } from "./prose.ts"

/* What a run spends against a limit of $1, when its model always writes the longest answer that it is allowed. */

const LONGEST = 128_000
const TOO_LONG = {
  anthropic: "max_tokens",
  openai: "max_output_tokens",
  google: "MAX_TOKENS",
  "openai-compatible": "length",
}
const NO_CAP = {
  status: 400,
  error: { type: "invalid_request_error", message: "Unsupported parameter: max_output_tokens" },
}

export const ROUTES = {
  Anthropic: { protocol: "anthropic", model: "claude-x" },
  "OpenAI, API key": { protocol: "openai", model: "gpt-5.6-x" },
  "ChatGPT login": { protocol: "openai", model: "gpt-5.6-x", hasLogin: true, refusesCap: true },
  Gemini: { protocol: "google", model: "gemini-2.5-pro" },
  "OpenAI-compatible": { protocol: "openai-compatible", model: "m" },
}

export const capIn = (body) =>
  body.max_tokens ?? body.max_output_tokens ?? body.max_completion_tokens ?? body.generationConfig?.maxOutputTokens

/** `output` is the dollars for a million tokens of answer. With `isCutOff` each answer also ends as too long. */
export async function worstSpend(version, route, { output = 180, seats = 4, isCutOff = true } = {}) {
  const { protocol, model, provider, hasLogin, refusesCap } = route
  const input = output / 6
  let written = 0
  const script = ({ body }) => {
    if (refusesCap && capIn(body)) return NO_CAP
    const reply = { text: "An answer.", written: capIn(body) ?? LONGEST }
    written += reply.written
    return isCutOff ? { ...reply, finish: TOO_LONG[protocol] } : reply
  }
  const cost = { input, output, cache_read: input / 10, cache_write: input * 1.25 }
  const mock = await mockOf(
    protocol,
    script,
    { [model]: { cost, limit: { context: 400_000, output: LONGEST } } },
    { name: provider, hasLogin },
  )
  const s = await realHost(version, {
    server: await providerServer(version, hasLogin),
    config: mock.config,
    settings: { models: Array(seats).fill(mock.config.model), limits: { max_cost: 1 } },
    files: { "a.md": prose("a", 6000) },
  })
  const said = await s.chat.command("moot", "ask --file a.md Which?")
  const billed = mock.calls.filter(({ body }) => !(refusesCap && capIn(body)))
  return { said, calls: mock.calls, dollars: (inputCost(billed).paid * input + written * output) / 1e6 }
}

export async function limits() {
  const cases = [3, 7, 15, 75, 180].flatMap((output) =>
    [2, 6].flatMap((seats) => [true, false].map((isCutOff) => ({ output, seats, isCutOff }))),
  )
  const rows = []
  for (const [name, route] of Object.entries(ROUTES)) {
    const row = { Protocol: name }
    for (const version of HOSTS) {
      const spent = []
      for (const each of cases) spent.push((await worstSpend(version, route, each)).dollars)
      row[`OpenCode ${version}`] = `$${Math.max(...spent).toFixed(3)}`
    }
    rows.push(row)
  }
  report(`The most that any of ${cases.length} runs spent against a limit of $1`, rows)
}
