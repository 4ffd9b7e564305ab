import type { Config } from "@opencode-ai/plugin"

/*
 * OpenCode 1 sends every command to a model. So that none is paid for, commands go to this provider, which runs
 * them in the plugin and gives their output as its reply.
 */

export const RELAY = { providerID: "moot", modelID: "command" }
/** The agent must change with the model, or the terminal's model picker follows the message to the relay. */
export const RELAY_AGENT = "moot-command"
export const RELAY_HEADER = "x-moot-message"

export type Job = (signal: AbortSignal) => Promise<string>

function completion(text: string): Response {
  const chunk = (choice: object): string => `data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\n`
  const body = `${chunk({ delta: { role: "assistant", content: text } })}${chunk({ delta: {}, finish_reason: "stop" })}data: [DONE]\n\n`
  return new Response(body, { headers: { "content-type": "text/event-stream" } })
}

export class Relay {
  readonly #jobs = new Map<string, Job>()

  /** Sets what the reply to a user's message is. */
  queue(message: string, job: Job): void {
    this.#jobs.set(message, job)
  }

  register(config: Config): void {
    const options = {
      baseURL: "http://127.0.0.1:9/moot",
      apiKey: "none",
      fetch: this.#fetch,
      timeout: false as const,
      headerTimeout: false,
      chunkTimeout: false,
    }
    const models = { [RELAY.modelID]: { name: "moot", limit: { context: 0, output: 0 } } }
    const provider = { npm: "@ai-sdk/openai-compatible", name: "moot (runs commands; not a model)", options, models }
    config.provider = { ...config.provider, [RELAY.providerID]: provider }
    config.enabled_providers?.push(RELAY.providerID)
  }

  readonly #fetch = async (_: unknown, init?: RequestInit): Promise<Response> => {
    const message = new Headers(init?.headers).get(RELAY_HEADER) ?? ""
    const job = this.#jobs.get(message)
    this.#jobs.delete(message)
    const output = await job?.(init?.signal ?? new AbortController().signal)
    return completion(output || "This is not a model. Pick another one, and send your message again.")
  }
}
