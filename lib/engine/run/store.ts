import type { Project } from "../../base/project.ts"
import { messageOf } from "../../base/refusal.ts"
import { check } from "../../base/schema.ts"
import type { LoggedEvent } from "../../log/events.ts"
import { fold, type Payloads, type RunState, UnreadableRun } from "../../log/fold.ts"
import { Log } from "../../log/log.ts"
import { applyEvent } from "./journal.ts"
import { isRunOf, type LoadedRun, type PayloadsOf, type Protocol, type Schemas } from "./protocol.ts"

/** An event with its payload as the protocol's schemas read it. They also fill in what an older format lacks. */
function decoded(event: LoggedEvent, schemas: Schemas<Payloads>): LoggedEvent {
  const where = `event ${event.seq}`
  if ("input" in event) return { ...event, input: check(schemas.input, event.input, where) }
  if (event.type === "decision.made") return { ...event, decision: check(schemas.decision, event.decision, where) }
  if (event.type !== "turn.ended" || !event.outcome.ok || !event.outcome.reading) return event
  return { ...event, outcome: { ...event.outcome, reading: check(schemas.reading, event.outcome.reading, where) } }
}

/** A project's runs: the log's envelopes, decoded by the protocols that this version has. */
export class RunStore {
  readonly log: Log

  constructor(
    readonly root: string,
    readonly protocols: readonly Protocol[],
    options: { create?: boolean } = {},
  ) {
    this.log = new Log(root, options)
  }

  [Symbol.dispose](): void {
    this.log[Symbol.dispose]()
  }

  /** Throws `UnreadableRun` for events that are damaged, or of a kind that this version does not know. */
  decode(id: string, events: readonly LoggedEvent[]): LoadedRun {
    const { protocol: name } = fold(id, events.slice(0, 1)).input
    const protocol = this.protocols.find((known) => known.name === name)
    if (!protocol) throw new UnreadableRun(id, `its kind, ${JSON.stringify(name.slice(0, 60))}, is unknown`)
    const all = this.#decodedAll(id, events, protocol)
    const state = Object.assign(fold(id, all.slice(0, 1)), { protocol })
    for (const event of all.slice(1)) applyEvent(state, event)
    protocol.upcast?.(state)
    return this.#annotate(state)
  }

  #decodedAll(id: string, events: readonly LoggedEvent[], protocol: Protocol): LoggedEvent[] {
    try {
      return events.map((event) => decoded(event, protocol))
    } catch (error) {
      throw new UnreadableRun(id, messageOf(error))
    }
  }

  /** The run that `name` stands for: an id, a unique prefix, or `last`. */
  read(name: string): LoadedRun {
    const id = this.log.resolve(name)
    return this.decode(id, this.log.events(id))
  }

  /** With all that other runs add to it, for a result or an export. */
  readLinked(name: string): LoadedRun {
    return this.#annotate(this.read(name), this.log)
  }

  #annotate(run: RunState & { protocol: Protocol }, log?: Log): LoadedRun {
    return Object.assign(run, { annotations: this.protocols.flatMap((each) => each.annotate?.(run, log) ?? []) })
  }

  tryRead(id: string): LoadedRun | UnreadableRun {
    try {
      return this.read(id)
    } catch (error) {
      if (error instanceof UnreadableRun) return error
      throw error
    }
  }

  /** Reads runs one by one, and passes over those that cannot be read. */
  *readable(ids: readonly string[]): Generator<LoadedRun> {
    for (const id of ids) {
      const run = this.tryRead(id)
      if (!(run instanceof UnreadableRun)) yield run
    }
  }

  /** One protocol's runs, newest first. With `chat`, only those that began in it. */
  of<Own extends Schemas<Payloads>>(
    schemas: Own,
    chat: string | null = null,
  ): IteratorObject<LoadedRun<PayloadsOf<Own>>> {
    return this.readable(this.log.ofProtocol(schemas.name, chat)).filter((run) => isRunOf(schemas, run))
  }

  /** Applies the events that have been appended since the run was read. */
  catchUp(state: LoadedRun): void {
    const events = this.log.events(state.id, state.events.length)
    for (const event of this.#decodedAll(state.id, events, state.protocol)) applyEvent(state, event)
  }
}

export async function openRuns(
  { project, registry }: { project: Project; registry: { protocols(): Promise<Protocol[]> } },
  options: { create?: boolean } = {},
): Promise<RunStore> {
  return new RunStore(project.root, await registry.protocols(), options)
}
