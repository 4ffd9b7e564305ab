import type { Failure, Usage } from "../log/events.ts"
import type { Model } from "../log/inputs.ts"
import type { Said } from "../rules/conversation.ts"

export interface ModelInfo {
  id: string
  variants: string[]
  /** Input tokens, with room left for the answer. */
  window: number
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

/** What the host offers to the chat that made a call. */
export interface Catalog {
  version: string
  chatModel: Model | null
  models: ModelInfo[]
  agents: AgentInfo[]
  readRules: ReadRule[]
  /** Globs of the instruction files that the user's OpenCode settings add to AGENTS.md. */
  instructions: string[]
  /** Provider keys, to be blanked wherever they turn up. */
  secrets: string[]
}

/** Why a seat may not see a path, or undefined if it may. */
export type FileGuard = (path: string) => string | undefined

export interface Question {
  model: Model
  temperature: number | null
  system: string
  prompt: string
  /** For providers' caches: the run that asks, and how many characters of the prompt open all its other prompts too. */
  cache: { key: string; sharedChars: number }
  /** With a guard the seat gets read, grep and glob; without, no tools. */
  guard: FileGuard | null
  redact(text: string): string
  signal: AbortSignal
  /** Called when the provider begins to respond. */
  onBegin(): void
}

export interface HostFailure extends Failure {
  /** The same request may pass if it is sent again. */
  transient?: boolean
  retryAfterMs?: number | undefined
}

export interface Response {
  text: string
  /** Over every step of the turn. */
  usage: Usage
  failure?: HostFailure | undefined
  /** What the seat's tools returned, for a seat that ran out of steps. */
  gathered: string[]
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
