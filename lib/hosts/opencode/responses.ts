import { isZenRefusal, ZEN_ADVICE } from "../../base/providers.ts"
import type { HostFailure } from "../../engine/index.ts"
import { httpFailure } from "./failures.ts"
import type { SeatTurn } from "./seat.ts"

/* What a provider's response says that OpenCode does not pass on. */

/** Gemini names its wait in the body. */
const RETRY_DELAY = /"retryDelay":\s*"(\d+(?:\.\d+)?)s"/
const FINISH_REASON = /("finish_reason":\s*")([^"]+)"/g
/** Servers' words for a reply that the model itself ended. A reason that is not listed never counts as that. */
const PLAIN_ENDING = /^(?:stop|stop_sequence|eos|eos_token|end|end_turn|endoftext|completed?|finished|normal)$/i
const FILTERED = /filter|safety|sensitive|refusal|recitation|blocklist|prohibited|guardrail|spii/i

function standardFinish(reason: string): string {
  if (PLAIN_ENDING.test(reason)) return "stop"
  return FILTERED.test(reason) ? "content_filter" : reason
}

function parseMessage(body: string): string {
  const quoted = /"message":\s*("(?:[^"\\]|\\.)*")/.exec(body)?.[1]
  return quoted ? JSON.parse(quoted) : body.slice(0, 300)
}

function parseWaitMs(headers: Headers, body: string): number | undefined {
  const after = headers.get("retry-after") ?? ""
  const waits = [
    Number(headers.get("retry-after-ms")),
    Number(after) * 1000 || Date.parse(after) - Date.now(),
    Number(RETRY_DELAY.exec(body)?.[1]) * 1000,
  ]
  return waits.find((ms) => ms > 0)
}

/** Undefined leaves it to the host's own account. */
function parseFailure({ status, headers }: Response, body: string): HostFailure | undefined {
  const said = `HTTP ${status}: ${parseMessage(body)}`
  if (/API_KEY_INVALID|API key not valid/.test(body)) return { kind: "auth", message: said }
  if (status === 400 && /not support(?:ed)? (?:tool|function)|tool\w* .{0,20}not supported/i.test(body))
    return { kind: "provider_error", message: said, refuses: "tools" }
  if (status === 400 && /temperature/i.test(body))
    return { kind: "provider_error", message: said, refuses: "temperature" }
  if (isZenRefusal(body)) return { kind: "auth", message: `HTTP ${status}: ${ZEN_ADVICE}`, needsOtherModel: true }
  // An account that has run out of credit does not recover within a run.
  if (body.includes("insufficient_quota")) return { kind: "auth", message: said }
  return status === 429 ? httpFailure(status, parseMessage(body), parseWaitMs(headers, body)) : undefined
}

function withStandardEndings(): TransformStream<string, string> {
  let rest = ""
  const mended = (lines: string): string =>
    lines.replace(FINISH_REASON, (_, key: string, reason: string) => `${key}${standardFinish(reason)}"`)
  return new TransformStream({
    transform(chunk, stream) {
      const end = chunk.lastIndexOf("\n") + 1
      if (end) stream.enqueue(mended(rest + chunk.slice(0, end)))
      rest = end ? chunk.slice(end) : rest + chunk
    },
    flush: (stream) => stream.enqueue(mended(rest)),
  })
}

/** Notes a seat's failure, and gives the response that the host is to read. */
export async function seenResponse(turn: SeatTurn, url: string, response: Response): Promise<Response> {
  if (!response.ok) {
    const failure = parseFailure(response, await response.clone().text())
    turn.failure ??= failure
    return response
  }
  if (!response.body) return response
  // If OpenCode 2 is interrupted before it reads a response, it leaves that open, and the provider writes on at a price.
  const body = response.body.pipeThrough(new TransformStream<Uint8Array<ArrayBuffer>>(), { signal: turn.over })
  if (!url.includes("/chat/completions")) return new Response(body, response)
  const text = body.pipeThrough(new TextDecoderStream()).pipeThrough(withStandardEndings())
  return new Response(text.pipeThrough(new TextEncoderStream()), response)
}
