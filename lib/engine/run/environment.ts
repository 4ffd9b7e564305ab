import { Refusal } from "../../base/refusal.ts"
import type { Place, SettingsReader } from "../../config/layers.ts"
import type { Settings } from "../../config/schema.ts"
import type { Wanted } from "../../inputs/wanted.ts"
import type { LoggedEvent } from "../../log/events.ts"
import { Guard } from "../../workspace/guard.ts"
import { asProviderKey, knownSecrets } from "../../workspace/mask/known.ts"
import { Mask } from "../../workspace/mask/mask.ts"
import { COMMAND_LIMITS } from "../../workspace/sandbox/limits.ts"
import { type CopyKind, Sandbox } from "../../workspace/sandbox/sandbox.ts"
import { WorkTree } from "../../workspace/sources/work-tree.ts"
import { Workspaces } from "../../workspace/workspaces.ts"
import type { Allowance } from "../budget/allowance.ts"
import { Roster } from "../seating/roster.ts"
import type { Catalog, Host } from "../turns/host.ts"
import type { LoadedRun, Protocol } from "./protocol.ts"
import type { RunStore } from "./store.ts"

/** The flags of every verb that calls models. */
export interface RunFlags {
  dryRun?: boolean
  background?: boolean
  noChat?: boolean
}

/** Who calls, and from where. */
export interface CallContext extends Place {
  settings: SettingsReader
  registry: { protocols(): Promise<Protocol[]>; afterRun(runs: RunStore, state: LoadedRun): Promise<void> }
  /** A shell has no OpenCode until a command asks for one, so call this before any change. */
  host(): Host
  signal: AbortSignal
  /** A model's tool call is trusted less than what the user typed, and its output is limited. */
  caller: "shell" | "chat" | "tool"
  /** Shared by the runs that the chat's model starts for one message of the user. Any other run has its own. */
  allowance?: Allowance | undefined
  /** What came with the command: mentions, pasted images, or standard input. */
  attached?: readonly Wanted[] | undefined
  runFlags?: RunFlags | undefined
  onEvent?(event: LoggedEvent, state: LoadedRun): void
}

/** What a run needs from this machine, read afresh at each start, resume and fork. */
export interface RunEnvironment<Call extends CallContext = CallContext> {
  context: Call
  protocols: Protocol[]
  host: Host
  settings: Settings
  catalog: Catalog
  roster: Roster
  /** For what seats reach by themselves. */
  seatGuard: Guard
  workspaces: Workspaces
  /** For files that a call names. */
  fileGuard: Guard
  mask: Mask
  openSandbox(kind?: CopyKind): Sandbox
}

export async function openEnvironment<Call extends CallContext>(
  context: Call,
  feature?: string,
): Promise<RunEnvironment<Call>> {
  const host = context.host()
  const settings = context.settings.load(feature)
  if (feature && settings.disable.includes(feature))
    throw new Refusal(`"${feature}" is switched off by the setting \`disable\`.`)
  if (context.allowance?.isUsedUp) {
    throw new Refusal(
      `${context.allowance.subject} reached the spending limit. Start no other; tell the user, who can go on.`,
    )
  }
  const source = new WorkTree(context.project.root)
  const [protocols, catalog, secrets] = await Promise.all([
    context.registry.protocols(),
    host.catalog(),
    knownSecrets(context.project, context.env, source),
  ])
  const mask = new Mask([...catalog.secrets.flatMap(asProviderKey), ...secrets])
  const seatGuard = new Guard(context.project, catalog.readRules, context.settings.listOutputFolders(settings), source)
  // A user who types a file's name has answered the question that an "ask" rule would put.
  const typedRules = catalog.readRules.map((rule) =>
    rule.effect === "ask" ? { ...rule, effect: "allow" as const } : rule,
  )
  return {
    context,
    protocols,
    host,
    settings,
    catalog,
    roster: new Roster(catalog, settings),
    seatGuard,
    workspaces: new Workspaces(seatGuard, mask, catalog.searchRules),
    fileGuard: new Guard(context.project, context.caller === "tool" ? catalog.readRules : typedRules, [], source),
    mask,
    openSandbox({ isPast = false, tracksFiles } = {}) {
      const limits = { ...COMMAND_LIMITS, timeoutMs: settings.sandbox.timeout_ms }
      return new Sandbox(seatGuard, {
        env: context.env,
        limits,
        isPast,
        tracksFiles,
        paths: context.settings.loadGlobal().sandbox.paths,
      })
    },
  }
}
