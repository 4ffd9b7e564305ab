import type * as v from "valibot"
import type { CallContext, LoadedRun, ModelInfo } from "../engine/index.ts"

/* A command, and what it is run with. These types refer to each other, so they share a file. */

export interface Argument<Schema extends v.GenericSchema = v.GenericSchema> {
  schema: Schema
  /** How a user gives it: after a flag, as the rest of the line, or as one word. Null is for tools alone. */
  typedAs: "flag" | "text" | "word" | null
  help: string
  /** The flag's name, where it is not the argument's. */
  flag?: string
  /** A list that is typed with commas. Any other list repeats its flag. */
  commas?: boolean
  /** For a word: it also takes the words of this form that follow it. */
  repeatsFor?: RegExp
  /** A shell that a model runs may not give it. */
  isUsersOnly?: boolean
  /** The command's tool takes it too. A text tells the model what it is. */
  tool?: boolean | string
  /** The values that help lists and a shell completes. A schema's own list of options needs none. */
  choices?(context: Context): Promise<Choice[]> | Choice[]
  /** The values that only a shell completes. */
  suggestions?(context: Context): Promise<Choice[]> | Choice[]
}

export type Choice = [value: string, meaning: string]

export type Arguments = Record<string, Argument>

export interface Offers {
  /** What follows `moot`. Without one, only models call it. */
  verb?: string
  summary: string
  /** Its place in `help all`. By default it is among the other ways to ask, or among the verbs for past runs. */
  group?: "ask" | "runs" | "setup"
  /** What follows the verb in the help's example. */
  example?: string
  /** False where it prints nothing for `--json`. */
  json?: boolean
  /** It takes `--dry-run`, `--background` and `--no-chat`. */
  callsModels?: boolean
  /** Whether it waits for standard input, when it is called with these words. It gets that as an attachment. */
  readsInput?(words: readonly string[]): boolean
  /** Its own slash command in OpenCode, besides `/moot <verb>`. */
  slash?: string
  /** A tool of its own. Every word of it goes into each request of the chat's model, and `hint` into its system prompt. */
  tool?: { name: string; description: string; hint?: string }
  /** Its name among the actions of the `moot` tool. */
  action?: string
  /** Its tool on the MCP server. One that calls models offers only the `args` that it names. */
  mcp?: { name: string; description: string; args?: string[] }
}

export interface Command extends Offers {
  args: Arguments
  schema: v.GenericSchema
  /** Hosts validate no arguments, so this parses its input first. */
  run(input: unknown, context: Context): Promise<Reply>
}

export interface Verbs {
  verbs: ReadonlyMap<string, Command>
  verb(name: string): Command
}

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
  registry: CallContext["registry"] & Verbs
  /** The connected models, where the caller knows them without a host. */
  models?(): ModelInfo[]
  /** The process serves many terminals, so its environment says nothing of the one that the user is at. */
  detached?: boolean
  /** A shell that OpenCode runs for a model, which may not do what only the user may. */
  isModelsShell?: boolean
  /** For a model that takes less of a result than OpenCode allows a tool. */
  resultBytes?: number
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
  terminal?: Record<"mcp" | "watch", (context: Context, waitSeconds?: number) => Promise<void>>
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

export const EXIT = { ok: 0, rejected: 1, refused: 2, incomplete: 3, interrupted: 130 } as const
