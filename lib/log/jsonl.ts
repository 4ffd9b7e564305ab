import * as v from "valibot"
import { messageOf, Refusal } from "../base/refusal.ts"
import { check } from "../base/schema.ts"
import { type LoggedEvent, RunEvent, RunId, Timestamp } from "./events.ts"
import { Count } from "./input.ts"
import { FORMAT } from "./schema.ts"

/* A run as JSON Lines, to hand to someone else. */

const Envelope = v.object({ format: Count, run: RunId, seq: Count, at: Timestamp })

/** The process and the chat mean nothing on another machine, and must not be taken for its own. */
function shareable(event: LoggedEvent): LoggedEvent {
  return "owner" in event ? { ...event, owner: null, chat: null } : event
}

export function toJsonl(id: string, events: readonly LoggedEvent[]): string {
  return events.map((event) => `${JSON.stringify({ format: FORMAT, run: id, ...shareable(event) })}\n`).join("")
}

function parseLine(line: string, where: string): unknown {
  try {
    return JSON.parse(line)
  } catch (error) {
    throw new Refusal(`${where}: not a line of \`moot export --format jsonl\`: ${messageOf(error)}`)
  }
}

export function fromJsonl(file: string, text: string): { id: string; events: LoggedEvent[] } {
  let id: string | undefined
  const events: LoggedEvent[] = []
  for (const [index, line] of text.split("\n").entries()) {
    if (!line.trim()) continue
    const where = `${file}:${index + 1}`
    const value = parseLine(line, where)
    const { format, run, seq, at } = check(Envelope, value, where)
    if (format > FORMAT)
      throw new Refusal(`${where}: format ${format} is from a newer opencode-moot. Upgrade the plugin.`)
    id ??= run
    if (run !== id) throw new Refusal(`${where}: a second run begins here. Import one run at a time.`)
    if (seq !== events.length + 1) throw new Refusal(`${where}: expected event ${events.length + 1}, found ${seq}.`)
    const event = check(RunEvent, value, where)
    if ((event.type === "run.started") !== (seq === 1))
      throw new Refusal(`${where}: a run has one run.started event, its first.`)
    events.push(shareable({ seq, at, ...event }))
  }
  if (!id) throw new Refusal(`${file} is empty.`)
  return { id, events }
}
