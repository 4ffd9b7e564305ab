import type * as v from "valibot"
import type { Env } from "../config/environment.ts"
import type { Sources } from "../config/layers.ts"
import type { Stamped } from "../log/events.ts"
import type { RunState } from "../log/fold.ts"
import { check } from "../rules/check.ts"
import type { Allowance } from "../run/allowance.ts"
import type { Host } from "../run/host.ts"
import type { Project } from "../workspace/project.ts"

export interface Place {
  project: Project
  /** The plugin's options in `opencode.json`. */
  options: unknown
  env: Env
}

/** Who calls an action, and from where. */
export interface Context extends Place {
  /** A shell has no OpenCode until an action asks for one, so call this before any change. */
  host(): Host
  signal: AbortSignal
  /** A model's tool call is trusted less than what the user typed, and its output is limited. */
  caller: "shell" | "chat" | "tool"
  /** Shared by the runs that the chat's model starts for one message of the user. Any other run has its own. */
  allowance?: Allowance | undefined
  /** The process serves many terminals, so its environment says nothing of the one that the user is at. */
  detached?: boolean
  onEvent?(event: Stamped, state: RunState): void
  /** Output as it comes, where the front end has that. */
  print?(text: string): void
  terminal?: Record<"mcp" | "watch", Action>
}

export const EXIT = { ok: 0, rejected: 1, refused: 2, incomplete: 3, interrupted: 130 } as const

export interface Reply {
  text: string
  /** What `--json` prints. */
  json?: () => unknown
  exit?: number
}

export type Action = (input: unknown, context: Context) => Promise<Reply>

/** Hosts validate no arguments, so every action parses its own. */
export function action<Schema extends v.GenericSchema>(
  schema: Schema,
  handler: (input: v.InferOutput<Schema>, context: Context) => Reply | Promise<Reply>,
): Action {
  return async (input, context) => handler(check(schema, input, "Bad argument"), context)
}

export function sourcesOf({ project, options, env }: Place): Sources {
  return { folders: project.folders, options, env }
}
