import type { PluginInput } from "@opencode-ai/plugin"
import * as v from "valibot"
import { Tokens } from "../seat.ts"

type Method = "GET" | "POST" | "PATCH" | "DELETE"

type Parser<Output> = v.GenericSchema<unknown, Output>

interface Transport {
  request(options: {
    method: Method
    url: string
    body?: unknown
  }): Promise<{ data?: unknown; error?: unknown; response: Response }>
}

export class ApiError extends Error {
  constructor(
    readonly status: number,
    detail: unknown,
  ) {
    super(`HTTP ${status} ${JSON.stringify(detail)}`)
  }
}

/** OpenCode 1's HTTP API. The client's generated types lack half of its fields, so replies are parsed here instead. */
export class Api {
  readonly #transport: Transport
  readonly #lasting = new Map<string, unknown>()

  constructor(
    private readonly client: PluginInput["client"],
    private readonly directory?: string,
  ) {
    // Only the client's own transport works under both `serve` and `run`, and with a password.
    this.#transport = (client as unknown as { _client: Transport })._client
  }

  /** The same API, for the instance of another folder. */
  at(directory: string): Api {
    return new Api(this.client, directory)
  }

  async send(method: Method, path: string, body?: unknown): Promise<unknown> {
    const url = this.directory ? `${path}?directory=${encodeURIComponent(this.directory)}` : path
    const { data, error, response } = await this.#transport.request({ method, url, body })
    if (!response.ok) throw new ApiError(response.status, error)
    return data
  }

  async call<Output>(schema: Parser<Output>, method: Method, url: string, body?: unknown): Promise<Output> {
    return v.parse(schema, await this.send(method, url, body))
  }

  session(id: string): Promise<v.InferOutput<typeof Session>> {
    return this.call(Session, "GET", `/session/${id}`)
  }

  /** For what OpenCode reads once in an instance's life, which is also the life of this plugin. It is asked for once. */
  async lasting<Output>(schema: Parser<Output>, url: string): Promise<Output> {
    if (!this.#lasting.has(url)) this.#lasting.set(url, await this.send("GET", url))
    return v.parse(schema, this.#lasting.get(url))
  }
}

export const ModelRef = v.object({ providerID: v.string(), modelID: v.string(), variant: v.nullish(v.string()) })
export type ModelRef = v.InferOutput<typeof ModelRef>

export const Session = v.object({ id: v.string(), title: v.string(), parentID: v.optional(v.string()) })

const Rule = v.object({
  permission: v.string(),
  pattern: v.string(),
  action: v.picklist(["allow", "ask", "deny"]),
})

export const Agents = v.array(
  v.object({
    name: v.string(),
    native: v.nullish(v.boolean()),
    hidden: v.nullish(v.boolean()),
    prompt: v.nullish(v.string()),
    temperature: v.nullish(v.number()),
    model: v.nullish(ModelRef),
    variant: v.nullish(v.string()),
    permission: v.array(Rule),
  }),
)

const Model = v.looseObject({
  cost: v.nullish(v.object({ input: v.number(), output: v.number() })),
  limit: v.object({ context: v.number(), input: v.optional(v.number()), output: v.number() }),
  variants: v.nullish(v.record(v.string(), v.unknown())),
  capabilities: v.object({ toolcall: v.boolean(), input: v.object({ image: v.boolean() }) }),
})

export const Providers = v.object({
  providers: v.array(
    v.looseObject({
      id: v.string(),
      options: v.optional(v.record(v.string(), v.unknown())),
      models: v.record(v.string(), Model),
    }),
  ),
  default: v.record(v.string(), v.string()),
})

export const HostError = v.object({
  name: v.string(),
  data: v.optional(v.object({ message: v.optional(v.string()), statusCode: v.optional(v.number()) }), {}),
})
export type HostError = v.InferOutput<typeof HostError>

const Part = v.object({
  type: v.string(),
  text: v.optional(v.string(), ""),
  synthetic: v.optional(v.boolean()),
  ignored: v.optional(v.boolean()),
  tool: v.optional(v.string()),
  state: v.optional(
    v.object({
      input: v.optional(v.unknown()),
      output: v.optional(v.string()),
      error: v.optional(v.string()),
      metadata: v.nullish(v.object({ exit: v.optional(v.unknown()) })),
    }),
  ),
})

export const Message = v.object({
  info: v.variant("role", [
    v.object({ role: v.literal("user"), agent: v.string(), model: ModelRef }),
    v.object({
      role: v.literal("assistant"),
      agent: v.string(),
      providerID: v.string(),
      modelID: v.string(),
      variant: v.nullish(v.string()),
      summary: v.optional(v.boolean()),
      finish: v.optional(v.string()),
      error: v.optional(HostError),
      cost: v.number(),
      tokens: Tokens,
    }),
  ]),
  parts: v.array(Part),
})
export type Message = v.InferOutput<typeof Message>
