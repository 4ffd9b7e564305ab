import type { ModelInfo } from "../../engine/index.ts"
import type { Element } from "./runtime.ts"

export interface Option {
  title: string
  value: string
  description?: string
}

export interface Choice {
  title: string
  options: Option[]
  current?: string | undefined
  /** Replaces the dialog's own filter. */
  search?(query: string): Option[]
}

export interface Colours {
  text: unknown
  muted: unknown
  accent: unknown
}

/** All that the panels need from OpenCode's terminal, on either version. */
export interface Terminal {
  directory: string
  options: unknown
  colours(): Colours
  models(): ModelInfo[]
  toast(message: string, variant: "info" | "success" | "warning"): void
  select(choice: Choice): Promise<string | undefined>
  prefill(text: string): void
  /** Sends `/moot <line>` to the server, in the chat that the user came from. */
  command(line: string): Promise<void>
  openPage(): void
  closePage(): void
  /** Binds keys for as long as the calling component lives. */
  keys(bindings: Record<string, () => void>): void
}

/** What each version registers with its host. */
export interface Panels {
  status(): Element
  sidebar(session: string): Element
  page(): Element
  commands: { name: string; title: string; run(): void }[]
  sessionOpened(session: string, title: string): void
  textArrived(session: string, delta: string): void
  close(): void
}
