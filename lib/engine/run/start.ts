import { messageOf, Refusal } from "../../base/refusal.ts"
import { imageTokens, roomBeside } from "../../base/tokens.ts"
import type { LoggedEvent, RunEvent } from "../../log/events.ts"
import type { Payloads, Turn } from "../../log/fold.ts"
import { type CommonInput, everySeat } from "../../log/input.ts"
import { materials, systemPrompt } from "../prompts/prompt.ts"
import { claimFor, refuseIfRunning } from "./claim.ts"
import type { RunEnvironment } from "./environment.ts"
import { execute } from "./execute.ts"
import { eventsKept } from "./fork.ts"
import { Journal } from "./journal.ts"
import type { LoadedRun, Protocol } from "./protocol.ts"
import { RunStore } from "./store.ts"

/* The three ways to take a run up. Each returns once the run is in the log, and waiting for its end is a second step. */

export interface RunResult<P extends Payloads = Payloads> {
  /** Finished or paused. */
  state: LoadedRun<P>
  /** What the user should know about its files. */
  remarks: string[]
}

export interface StartedRun<P extends Payloads = Payloads> {
  /** It changes as the run goes on. */
  state: LoadedRun<P>
  result: Promise<RunResult<P>>
}

export interface StartOptions {
  keepSessions?: boolean | undefined
  /** Throws to refuse the run. It shares a transaction with the start, so that what it counts cannot change between. */
  precondition?(runs: RunStore): void
}

const HISTORY_FLOOR_TOKENS = 500

/** Makes an input fit to be logged and sent: no credential in it, and no seat too small for it. */
export function validateInput<Input extends CommonInput>(input: Input, { mask }: RunEnvironment): Input {
  for (const seat of everySeat(input)) {
    const fixed = [systemPrompt(input, true), ...materials(input), seat.brief]
    const over = HISTORY_FLOOR_TOKENS - roomBeside(seat.window - imageTokens(input.images), fixed)
    if (over <= 0) continue
    const models = seat.models.map(({ id }) => id).join(", ")
    throw new Refusal(
      `The topic, context, files and project instructions are about ${over} tokens too long for ${seat.name} (${models}), which takes ${seat.window}. Send less, or seat a larger model.`,
    )
  }
  // An image is no text, and a match in its base64 would only break it.
  const images = input.images?.map((image) => ({ ...image, name: mask.apply(image.name) }))
  return { ...mask.applyToAll({ ...input, images: [] }), images, masked: (input.masked ?? 0) + mask.count }
}

function prepareInput(protocol: Protocol, input: CommonInput, { context, settings }: RunEnvironment): CommonInput {
  return protocol.prepare?.(input, context.project.root, settings) ?? input
}

/** Creates a run from its first event, after the events that a fork inherits. */
function createRun(runs: RunStore, first: RunEvent, inherited: readonly LoggedEvent[] = []): Journal<LoadedRun> {
  const id = crypto.randomUUID().slice(0, 8)
  const events = [...inherited, { ...first, at: Date.now() }].map((event, index) => ({ ...event, seq: index + 1 }))
  const state = runs.decode(id, events)
  runs.log.append(id, events)
  return new Journal(runs.log, state)
}

/** Writes the files of a run that has finished or paused. An imported run writes none. */
export function resultOf(state: LoadedRun, runs: RunStore): RunResult {
  try {
    return { state, remarks: state.foreign ? [] : (state.protocol.writeFiles?.(state, runs) ?? []) }
  } catch (error) {
    // The run is paid for and in the log, so its result must still reach the user.
    const remark = `The files could not be written: ${messageOf(error)} \`moot resume ${state.id}\` writes them again.`
    return { state, remarks: [remark] }
  }
}

function takeUp(
  environment: RunEnvironment,
  claim: (runs: RunStore) => Journal<LoadedRun>,
  keepSessions?: boolean,
): StartedRun {
  const { context, settings, protocols } = environment
  using onFailure = new DisposableStack()
  const runs = onFailure.use(new RunStore(context.project.root, protocols, { create: true }))
  const journal = claim(runs)
  const { state } = journal
  journal.onEvent = (event) => context.onEvent?.(event, state)
  for (const event of state.events.slice(-1)) context.onEvent?.(event, state)

  const finish = async (stack: DisposableStack): Promise<RunResult> => {
    using _ = stack
    await execute(journal, environment, keepSessions ?? settings.keep_sessions)
    await context.registry.afterRun(runs, state)
    return resultOf(state, runs)
  }
  return { state, result: finish(onFailure.move()) }
}

export function startRun<P extends Payloads>(
  environment: RunEnvironment,
  protocol: Protocol<P>,
  given: P["input"],
  { keepSessions, precondition }: StartOptions = {},
): StartedRun<P> {
  const valid = validateInput(given, environment)
  const input = prepareInput(protocol, valid, environment)
  const create = (runs: RunStore): Journal<LoadedRun> =>
    runs.log.write(() => {
      precondition?.(runs)
      return createRun(runs, { type: "run.started", input, ...claimFor(environment.host.chat) })
    })
  // The store has decoded the run with this protocol's schemas.
  return takeUp(environment, create, keepSessions) as StartedRun<P>
}

export function resumeRun(environment: RunEnvironment, state: LoadedRun): StartedRun {
  return takeUp(environment, (runs) => {
    refuseIfRunning(state)
    const journal = new Journal(runs.log, state)
    journal.append({ type: "run.resumed", ...claimFor(environment.host.chat) })
    return journal
  })
}

export function forkRun(
  environment: RunEnvironment,
  parent: LoadedRun,
  given: CommonInput,
  kept: readonly Turn[],
): StartedRun {
  const valid = validateInput(given, environment)
  const input = parent.foreign ? valid : prepareInput(parent.protocol, valid, environment)
  const forked: RunEvent = { type: "run.forked", from: parent.id, input, ...claimFor(environment.host.chat) }
  return takeUp(environment, (runs) => createRun(runs, forked, eventsKept(parent, kept)))
}

export function refuseOtherFlow({ id, input, protocol }: LoadedRun): void {
  if (input.flow === protocol.flow) return
  throw new Refusal(
    `Run ${id} was started by a version whose steps differ. It can be replayed and exported, but not continued.`,
  )
}
