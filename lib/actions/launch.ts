import type { Input } from "../log/inputs.ts"
import { Log } from "../log/log.ts"
import { materials, systemPrompt } from "../protocols/prompt.ts"
import { runProtocol } from "../protocols/protocols.ts"
import { roomBeside } from "../rules/budget.ts"
import { Refusal } from "../rules/refusal.ts"
import { claimFor } from "../run/claim.ts"
import { drive } from "../run/drive.ts"
import { Journal } from "../run/journal.ts"
import { EXIT, type Reply } from "./action.ts"
import { resultReply } from "./reply.ts"
import type { Venue } from "./venue.ts"

const HISTORY_FLOOR_TOKENS = 500

export interface Preferences {
  verbose?: boolean | undefined
  keep_sessions?: boolean | undefined
}

/** Makes an input fit to be logged and sent: no provider key in it, and no seat too small for it. */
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
  return JSON.parse(JSON.stringify(input), (_, value: unknown) =>
    typeof value === "string" ? venue.redact(value).toWellFormed() : value,
  )
}

/** Runs a claimed run until it finishes or pauses, and gives its result. */
export async function carryOut(journal: Journal, venue: Venue, preferences: Preferences = {}): Promise<Reply> {
  const { context, settings } = venue
  const { state } = journal
  const ownTimeout = state.input.protocol === "refine" ? settings.ricks.timeout_ms : null
  journal.onEvent = context.onEvent
  for (const claim of state.events.slice(-1)) context.onEvent?.(claim, state)
  await drive(journal, (run) => runProtocol(run, state.input), {
    host: venue.host,
    limits: { ...settings.limits, turn_timeout_ms: ownTimeout ?? settings.limits.turn_timeout_ms },
    guard: venue.seatGuard,
    redact: venue.redact,
    signal: context.signal,
    keepSessions: state.input.protocol !== "advise" && (preferences.keep_sessions ?? settings.keep_sessions),
  })
  const reply = resultReply(state, context, { verbose: preferences.verbose ?? settings.verbose })
  return { ...reply, exit: state.ending ? EXIT.ok : EXIT.incomplete }
}

export async function launch(given: Input, venue: Venue, preferences: Preferences = {}): Promise<Reply> {
  const input = admitted(given, venue)
  using log = new Log(venue.context.project.root, { create: true })
  return await carryOut(
    Journal.create(log, { type: "run.started", input, ...claimFor(venue.host.chat) }),
    venue,
    preferences,
  )
}
