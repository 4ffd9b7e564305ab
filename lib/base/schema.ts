import * as v from "valibot"
import { didYouMean } from "./nearest.ts"
import { Refusal } from "./refusal.ts"

type Key = string | number

export interface Fault {
  path: Key[]
  message: string
}

function meant(given: unknown, choices: readonly string[]): string {
  const question = didYouMean(String(given), choices)
  return question && `.${question}`
}

/** An object that refuses unknown keys by listing the known ones. */
export function fields<const Entries extends v.ObjectEntries>(
  entries: Entries,
): v.StrictObjectSchema<Entries, v.ErrorMessage<v.StrictObjectIssue>> {
  const keys = Object.keys(entries).join(", ") || "none"
  return v.strictObject(entries, (issue) => {
    if (issue.expected === "never")
      return `unknown key; the valid keys are: ${keys}${meant(issue.input, Object.keys(entries))}`
    return issue.expected === "Object" ? `expected an object with the keys: ${keys}` : "required"
  })
}

export function whole(min: number, max: number): v.GenericSchema<number> {
  const message = `expected a whole number from ${min} to ${max}`
  return v.pipe(v.number(message), v.integer(message), v.minValue(min, message), v.maxValue(max, message))
}

export function text(max: number): v.GenericSchema<string> {
  return v.pipe(
    v.string("expected text"),
    v.maxLength(max, `longer than the limit of ${max} characters`),
    v.check((value) => value.trim() !== "", "must not be empty"),
  )
}

export function list<Item extends v.GenericSchema>(
  item: Item,
  max: number,
): v.GenericSchema<v.InferInput<Item>[], v.InferOutput<Item>[]> {
  return v.pipe(v.array(item, "expected a list"), v.maxLength(max, `more than the limit of ${max} entries`))
}

const SHARE = "expected a number from 0 to 1"
export const Share = v.pipe(v.number(SHARE), v.minValue(0, SHARE), v.maxValue(1, SHARE))

export function faultOf(issue: v.BaseIssue<unknown>): Fault {
  const path = (issue.path ?? []).map((step) => step.key as Key)
  // A union reports every branch. The one that got inside the value is the one that the user meant.
  const inner = issue.issues?.find((branch) => branch.path?.length)
  if (issue.type === "picklist") {
    const choices = issue.expected?.replace(/[()"]/g, "").split(" | ") ?? []
    const message = `${issue.received.slice(0, 80)} is unknown; choose from: ${choices.join(", ")}`
    return { path, message: message + meant(issue.received, choices) }
  }
  if (!inner) return { path, message: issue.message.slice(0, 500) }
  const fault = faultOf(inner)
  return { path: [...path, ...fault.path], message: fault.message }
}

export function describeFault({ path, message }: Fault): string {
  return path.length ? `${path.join(".")}: ${message}` : message
}

export function check<Schema extends v.GenericSchema>(
  schema: Schema,
  value: unknown,
  what: string,
): v.InferOutput<Schema> {
  const parsed = v.safeParse(schema, value, { abortEarly: true })
  if (parsed.success) return parsed.output
  throw new Refusal(`${what}: ${describeFault(faultOf(parsed.issues[0]))}`)
}
