import { Refusal } from "../base/refusal.ts"
import type { Place } from "../config/layers.ts"
import { SettingsReader } from "../config/layers.ts"
import type { CallContext } from "../engine/environment.ts"
import type { ModelInfo } from "../engine/host.ts"
import type { LoadedRun } from "../engine/protocol.ts"
import type { Registry } from "./registry.ts"

/** How a run goes on after its command has returned. */
export interface Background {
  /** Aborts when the chat is deleted, or OpenCode quits. Escape does not reach it. */
  signal: AbortSignal
  /** Posts the text into the chat, once it has come and the chat is idle. */
  deliver(text: Promise<string>): void
}

/** The chat that a command was typed in, for work that goes on after the command's reply. */
export interface LiveChat {
  /** Gives the chat's model a message, and waits for its turn. False if that was interrupted, or failed. */
  prompt(text: string): Promise<boolean>
  /** Runs a job as if it were a command, and shows its text. */
  perform(job: (signal: AbortSignal) => Promise<string>): Promise<void>
}

/** What stands in for OpenCode where no model is called. */
export interface WithoutHost {
  /** Its host can ask nothing. */
  stand: Pick<Context, "host" | "options" | "settings">
  /** OpenCode's models, rules and options are as it last reported them. Otherwise nothing is known of them. */
  isRemembered: boolean
}

/** What a command is run with. Each host makes one for each call. */
export interface Context extends CallContext {
  registry: Registry
  /** The connected models, where the caller knows them without a host. */
  models?(): ModelInfo[]
  /** The process serves many terminals, so its environment says nothing of the one that the user is at. */
  detached?: boolean
  /** A shell that OpenCode runs for a model, which may not do what only the user may. */
  isModelsShell?: boolean
  /** Missing where nothing would stay alive to finish a run. */
  background?: Background | undefined
  chat?: LiveChat | undefined
  /** Only in a shell that has not started OpenCode, which takes seconds. */
  withoutHost?(): Promise<WithoutHost>
  /** What was piped in, for a verb that reads it before it needs a host. */
  readInput?(): Promise<Buffer | null>
  /** Output as it comes, where the host has that. */
  print?(markdown: string): Promise<void>
  /** The commands that take over a terminal, which only a shell has. */
  terminal?: Record<"mcp" | "watch", (context: Context) => Promise<void>>
}

export interface Reply {
  text: string
  /** The text is data, and no markdown for a terminal to render. */
  isVerbatim?: boolean | undefined
  /** What `--json` prints. */
  json?: () => unknown
  exit?: number
  /** Nothing was done yet. A shell shows this text and asks, and a yes runs the command again with `--yes`. */
  needsYes?: string | undefined
  /** The run that it tells of. */
  run?: LoadedRun
  /** What goes on in the chat once the reply is shown. */
  afterwards?(): Promise<void>
}

type Given = Omit<Context, keyof Place | "settings" | "registry">

/** Settings are read afresh for each call. */
export function contextFor(place: Place, registry: Registry, given: Given): Context {
  return { ...place, registry, settings: new SettingsReader(place), ...given }
}

/** The handler of a verb that takes over a terminal. */
export function inShell(verb: "mcp" | "watch"): (call: unknown, context: Context) => Promise<Reply> {
  return async (_, context) => {
    if (!context.terminal) throw new Refusal(`\`moot ${verb}\` runs in a shell.`)
    await context.terminal[verb](context)
    return { text: "" }
  }
}
