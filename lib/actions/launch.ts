import { refresh } from "../log/digests.ts"
import type { RunState } from "../log/fold.ts"
import type { Input } from "../log/inputs.ts"
import { Log } from "../log/log.ts"
import { materials, systemPrompt } from "../protocols/prompt.ts"
import { runProtocol } from "../protocols/protocols.ts"
import type { ReviewedText } from "../protocols/review/issues.ts"
import { roomBeside } from "../rules/budget.ts"
import { Refusal } from "../rules/refusal.ts"
import { Allowance } from "../run/allowance.ts"
import { claimFor } from "../run/claim.ts"
import { drive } from "../run/drive.ts"
import { Journal } from "../run/journal.ts"
import { digestOf } from "../views/digest.ts"
import { isIncomplete } from "../views/findings.ts"
import { reviewedText } from "../workspace/changes.ts"
import { type Context, EXIT, type Reply } from "./action.ts"
import { withFolder, writeFolder } from "./lab-folder.ts"
import { showInPane } from "./pane.ts"
import { resultReply } from "./reply.ts"
import type { Venue } from "./venue.ts"

const HISTORY_FLOOR_TOKENS = 500

export interface Preferences {
  verbose?: boolean | undefined
  keep_sessions?: boolean | undefined
}

/** Makes an input fit to be logged and sent: no credential in it, and no seat too small for it. */
export function admitted<Given extends Input>(input: Given, venue: Venue): Given {
  for (const seat of [...input.seats, input.judge]) {
    const over =
      HISTORY_FLOOR_TOKENS - roomBeside(seat.window, [systemPrompt(input, true), ...materials(input), seat.brief])
    if (over <= 0) continue
    const models = seat.models.map(({ id }) => id).join(", ")
    throw new Refusal(
      `The topic, context, files and project instructions are about ${over} tokens too long for ${seat.name} (${models}), which takes ${seat.window}. Send less, or seat a larger model.`,
    )
  }
  return { ...venue.mask.applyToAll(input), masked: (input.masked ?? 0) + venue.mask.count }
}

function exitOf(state: RunState): number {
  const { ending, input } = state
  if (ending?.outcome === "request_changes") return EXIT.rejected
  return !ending || (input.protocol === "review" && isIncomplete(state, input)) ? EXIT.incomplete : EXIT.ok
}

/** Writes the files of a run that has finished or paused, and gives its result. */
export function concluded(state: RunState, context: Context, verbose = false): Reply {
  const remarks = writeFolder(state, context.project.root)
  return { ...resultReply(state, context, { verbose, remarks }), exit: exitOf(state) }
}

/** Runs a claimed run until it finishes or pauses, and gives its result. */
export async function carryOut(journal: Journal, venue: Venue, preferences: Preferences = {}): Promise<Reply> {
  const { context, settings } = venue
  const { state } = journal
  const ownTimeout = state.input.protocol === "refine" ? settings.ricks.timeout_ms : null
  if (!context.detached) showInPane(context, state)
  journal.onEvent = context.onEvent
  for (const claim of state.events.slice(-1)) context.onEvent?.(claim, state)
  // Another person's run must not choose which of this user's files are read.
  const textOf: ReviewedText = (file) => (state.foreign ? null : reviewedText(context.project.root, venue.mask, file))
  await drive(journal, (run) => runProtocol(run, state.input, textOf), {
    host: venue.host,
    limits: { ...settings.limits, turn_timeout_ms: ownTimeout ?? settings.limits.turn_timeout_ms },
    allowance: context.allowance ?? new Allowance(),
    models: venue.catalog.models,
    reader: venue.reader,
    mask: venue.mask,
    signal: context.signal,
    keepSessions: state.input.protocol !== "advise" && (preferences.keep_sessions ?? settings.keep_sessions),
  })
  try {
    refresh(journal.log, digestOf, state.id)
  } catch (error) {
    // The next search or `stats` does it instead. A full disk must not keep the result from the user.
    if (!(error instanceof Refusal)) throw error
  }
  return concluded(state, context, preferences.verbose ?? settings.verbose)
}

export async function launch(given: Input, venue: Venue, preferences: Preferences = {}): Promise<Reply> {
  const input = withFolder(admitted(given, venue), venue)
  using log = new Log(venue.context.project.root, { create: true })
  return await carryOut(
    Journal.create(log, { type: "run.started", input, ...claimFor(venue.host.chat) }),
    venue,
    preferences,
  )
}
