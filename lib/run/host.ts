import type { Failure, Usage } from "../log/events.ts"
import type { Model } from "../log/inputs.ts"
import type { Said } from "../rules/conversation.ts"
import { LIMITS } from "../rules/limits.ts"

export interface ModelInfo {
  id: string
  variants: string[]
  /** Input tokens, with room left for the answer. */
  window: number
  /** The tokens of its longest answer. */
  output: number
  /** US dollars for a million tokens; null where the host knows no price. */
  price: { input: number; output: number } | null
}

export interface AgentInfo {
  name: string
  prompt: string
  model: Model | null
  temperature: number | null
}

/** One of the user's OpenCode rules for reading files. The last that matches wins. */
export interface ReadRule {
  pattern: string
  effect: "allow" | "ask" | "deny"
}

/** The user's rules for the two searches, which match a search's pattern. */
export type SearchRules = Record<"grep" | "glob", ReadRule[]>

/** What the host offers to the chat that made a call. */
export interface Catalog {
  version: string
  chatModel: Model | null
  models: ModelInfo[]
  agents: AgentInfo[]
  readRules: ReadRule[]
  searchRules: SearchRules
  /** Globs of the instruction files that the user's OpenCode settings add to AGENTS.md. */
  instructions: string[]
  /** Provider keys, to be blanked wherever they turn up. */
  secrets: string[]
}

/** The seats' tools. A refusal is a result too, which tells the model why. */
export interface FileReader {
  call(tool: "moot_read" | "moot_grep" | "moot_glob", input: unknown, signal?: AbortSignal): Promise<string>
}

export interface TextMask {
  /** How many different credentials it has masked. */
  readonly count: number
  apply(text: string): string
  applyToError(message: string): string
}

export interface Question {
  model: Model
  temperature: number | null
  system: string
  prompt: string
  /** For providers' caches: the run that asks, and how many characters of the prompt open all its other prompts too. */
  cache: { key: string; sharedChars: number }
  /** Without a reader the seat has no tools. */
  reader: FileReader | null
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
}

export const TOO_LONG: HostFailure = {
  kind: "truncated",
  message: `the reply is over the limit of ${LIMITS.replyChars} characters`,
}

export interface Response {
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
  history(): Promise<Said[]>
  /** Asks once, in a fresh child session. The host's own retries are off: the engine has the only failure policy. */
  ask(ticket: string, title: string, question: Question): Promise<Response>
  /** Removes the session that was made for `ticket`, if one was, by this process or an earlier one. */
  remove(ticket: string): Promise<void>
}
