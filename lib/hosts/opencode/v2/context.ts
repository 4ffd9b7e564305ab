import * as v from "valibot"
import { Tokens } from "../seat.ts"

/* The part of OpenCode 2's plugin context that this plugin uses. Whatever it returns is parsed before use. */

type Call = (input: object) => Promise<unknown>
type SessionCall =
  "create" | "get" | "update" | "remove" | "prompt" | "wait" | "context" | "interrupt" | "synthetic" | "move"
type Hook<Events> = <Name extends keyof Events>(
  name: Name,
  callback: (event: Events[Name]) => void | Promise<void>,
  only?: { providerID: string },
) => Promise<unknown>
type Transform<Editor> = (edit: (editor: Editor) => void) => Promise<unknown>

const Rule = v.object({ action: v.string(), resource: v.string(), effect: v.picklist(["allow", "ask", "deny"]) })

export const ModelRef = v.object({ providerID: v.string(), id: v.string(), variant: v.optional(v.string()) })
export type ModelRef = v.InferOutput<typeof ModelRef>

export const HostError = v.object({
  type: v.string(),
  message: v.string(),
  status: v.optional(v.number()),
  retryAfterMs: v.optional(v.number()),
})
export type HostError = v.InferOutput<typeof HostError>

export interface TextPart {
  type: string
  text?: string
}

export interface Prompt {
  text: string
  files?: { uri: string; name?: string }[]
}

export interface SessionEvents {
  prompt: { sessionID: string; prompt: Prompt }
  context: {
    sessionID: string
    agent: string
    system: TextPart[]
    messages: { content: TextPart[] }[]
    options: { maxTokens?: number; temperature?: number }
    tools: Record<string, { description: string }>
  }
  "http.request": { sessionID: string; request: Request }
  "http.response": { sessionID: string; request: Request; response: Response }
  "experimental.ws.send": { sessionID: string; frame: string }
  compaction: { sessionID: string }
  retry: { sessionID: string; decision: { retry: boolean } }
}

interface ToolEvents {
  "execute.before": { sessionID: string; agent: string; tool: string; input: unknown }
  /** A call that failed has no result. */
  "execute.after": { sessionID: string; tool: string; input: unknown; result?: { content: string | TextPart[] } }
}

interface ToolDefinition {
  name: string
  description: string
  input: object
  options: { codemode: false }
  execute(input: unknown, call: { sessionID: string; agent: string; signal: AbortSignal }): Promise<{ content: string }>
}

interface CommandDefinition {
  name: string
  description: string
  execute(call: { sessionID: string; prompt: Prompt }): Promise<void>
}

export interface ModelEditor {
  default: { get(): { providerID: string; modelID: string } | undefined }
}

export interface PluginContext {
  app: { version: string }
  location: { directory: string }
  options: unknown
  session: Record<SessionCall, Call> & { hook: Hook<SessionEvents> }
  tool: { transform: Transform<{ add(tool: ToolDefinition): void }>; hook: Hook<ToolEvents> }
  command: { transform: Transform<{ add(command: CommandDefinition): void }> }
  agent: { list(): Promise<unknown>; transform: Transform<{ update(id: string, edit: (agent: object) => void): void }> }
  skill: {
    transform: Transform<{ add(skill: Record<"id" | "name" | "description" | "path" | "content", string>): void }>
  }
  model: { list(): Promise<unknown>; default(): Promise<unknown>; transform: Transform<ModelEditor> }
  mcp: { transform: Transform<{ list(): [name: string, server: unknown][]; remove(name: string): void }> }
  plugin: { list(): Promise<{ data: unknown[] }> }
  integration: { connection: { active(provider: string): Promise<unknown> } }
  provider: { list(): Promise<unknown> }
  event: {
    subscribe(options: {
      signal: AbortSignal
    }): AsyncIterable<{ type: string; data?: { sessionID?: string; delta?: string } }>
  }
}

const Session = v.object({
  title: v.optional(v.string()),
  agent: v.optional(v.string()),
  model: v.optional(ModelRef),
  parentID: v.optional(v.string()),
})

export async function readSession(ctx: PluginContext, sessionID: string): Promise<v.InferOutput<typeof Session>> {
  return v.parse(Session, await ctx.session.get({ sessionID }))
}

export const Models = v.object({
  data: v.array(
    v.looseObject({
      ...ModelRef.entries,
      variants: v.array(v.object({ id: v.string() })),
      capabilities: v.object({ tools: v.boolean(), temperature: v.optional(v.boolean()), input: v.array(v.string()) }),
      cost: v.array(v.object({ input: v.number(), output: v.number() })),
      limit: v.object({ context: v.number(), input: v.optional(v.number()), output: v.number() }),
    }),
  ),
})

export const Login = v.object({ method: v.literal("oauth") })

export const DefaultModel = v.object({ data: v.nullish(ModelRef) })

export const Agents = v.object({
  data: v.array(
    v.object({
      id: v.string(),
      system: v.optional(v.string(), ""),
      mode: v.string(),
      hidden: v.boolean(),
      model: v.optional(ModelRef),
      request: v.object({ body: v.object({ temperature: v.optional(v.number()) }) }),
      permissions: v.array(Rule),
    }),
  ),
})

const Content = v.object({
  type: v.string(),
  text: v.optional(v.string(), ""),
  name: v.optional(v.string()),
  state: v.optional(
    v.object({
      input: v.optional(v.unknown()),
      content: v.optional(v.array(v.object({ text: v.optional(v.string(), "") })), []),
      error: v.optional(HostError),
      metadata: v.nullish(v.object({ exit: v.optional(v.unknown()) })),
    }),
  ),
})

export const Messages = v.array(
  v.object({
    type: v.string(),
    text: v.optional(v.string(), ""),
    summary: v.optional(v.string(), ""),
    content: v.optional(v.array(Content), []),
    /** Of a command that the user ran with `!`. A later message, whose source is the shell, repeats it for the model. */
    command: v.optional(v.string()),
    output: v.fallback(v.object({ output: v.string() }), { output: "" }),
    metadata: v.nullish(v.object({ source: v.optional(v.unknown()) })),
    finish: v.optional(v.string()),
    outcome: v.optional(v.string()),
    error: v.optional(HostError),
    cost: v.optional(v.number(), 0),
    tokens: v.optional(Tokens, { input: 0, output: 0, reasoning: 0, cache: { read: 0, write: 0 } }),
  }),
)
export type Messages = v.InferOutput<typeof Messages>
