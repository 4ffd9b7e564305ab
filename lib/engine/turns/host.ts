import type { ChatMessage } from "../../inputs/conversation.ts"
import type { Failure, TurnId, Usage } from "../../log/events.ts"
import type { Image, Model } from "../../log/input.ts"
import type { ReadRule } from "../../workspace/paths.ts"
import type { SearchRules } from "../../workspace/workspace.ts"

export interface ModelInfo {
  id: string
  variants: string[]
  /** Input tokens, with room left for the answer. */
  window: number
  /** The tokens of its longest answer. */
  output: number
  /** US dollars for a million tokens; null where the host knows no price. */
  price: { input: number; output: number } | null
  seesImages: boolean
  usesTools: boolean
  /** Where the host would send it a temperature all the same. */
  refusesTemperature?: boolean
  /** Its answer's length cannot be capped. The host also sets this when a request shows it. */
  refusesCap?: boolean
}

export interface AgentInfo {
  name: string
  prompt: string
  model: Model | null
  temperature: number | null
}

/** What the host offers to the chat that made a call. */
export interface Catalog {
  version: string
  /** It need not be connected. */
  chatModel: Model | null
  /** Nobody has named or picked the chat's model, so the host took the first that it found. */
  isChatModelGuessed?: boolean | undefined
  /** The environment's variables for API keys that are set to nothing, as a missing secret is in CI. */
  emptyKeys?: string[] | undefined
  models: ModelInfo[]
  agents: AgentInfo[]
  readRules: ReadRule[]
  searchRules: SearchRules
  /** The rules of the chat's agent for the host's web tools, in order. None of them asks. */
  webRules: Permission[]
  /** Globs of the instruction files that the user's OpenCode settings add to AGENTS.md. */
  instructions: string[]
  /** Provider keys, to be blanked wherever they turn up. */
  secrets: string[]
}

export interface Permission extends ReadRule {
  tool: string
}

/** A tool as one attempt has it. */
export type OfferedTool =
  | { name: string; runsIn: "plugin"; call(input: unknown): Promise<string> }
  /** `record` gives the result as the model may see it. Null is a call that failed. */
  | { name: string; runsIn: "host"; record(input: unknown, result: string | null): string }

export interface CacheUse {
  /** For providers that route by a key. */
  key: string
  /** The start of the prompt that is to be cached, or "". */
  prefix: string
  /** What the host keeps from one of a model's turns for the next. */
  kept: { tools?: unknown }
}

export interface Question {
  /** The run and the turn that ask, for the session's title. */
  turn: TurnId & { run: string }
  model: Model
  temperature: number | null
  system: string
  prompt: string
  cache: CacheUse
  images: readonly Image[]
  tools: readonly OfferedTool[]
  signal: AbortSignal
  /** The cap on the next request's answer, if the spending limits call for one. */
  maxOutput(): number | null
  /** Asked before each request after the first, with the usage of those so far. A failure forbids it. */
  beforeFurtherRequest(requests: readonly Usage[]): Promise<HostFailure | undefined>
  /** Called when the provider begins to respond. */
  onBegin(): void
}

export interface HostFailure extends Failure {
  /** The same request may pass if it is sent again. */
  transient?: boolean
  retryAfterMs?: number | undefined
  /** A further request was forbidden, since too little of the allowance is left. */
  isNearLimit?: boolean
  /** The model turned the request down for having this. */
  refuses?: "tools" | "temperature" | "cap"
}

export function toLoggedFailure({ kind, message, needsOtherModel }: HostFailure): Failure {
  return { kind, message, ...(needsOtherModel && { needsOtherModel }) }
}

export interface HostResponse {
  text: string
  /** The usage of each request to the provider. One that came without a count has no input, and an estimated output. */
  requests: Usage[]
  failure?: HostFailure | undefined
}

/** All that the engine needs from OpenCode, on behalf of one chat. */
export interface Host {
  name: string
  chat: string | null
  catalog(): Promise<Catalog>
  /** The chat so far. A shell has none. */
  history(): Promise<ChatMessage[]>
  /**
   * Asks once, in a fresh child of the chat, or without one of the session that it makes for `parentKey`.
   * The host's own retries are off: the engine has the only failure policy.
   */
  ask(sessionKey: string, question: Question, parentKey?: string): Promise<HostResponse>
  /** Removes the session that was made for `sessionKey`, if one was, by this process or an earlier one. */
  remove(sessionKey: string): Promise<void>
}
