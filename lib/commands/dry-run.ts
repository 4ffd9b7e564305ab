import { plural } from "../base/text.ts"
import { imageTokens, tokensOf } from "../base/tokens.ts"
import type { PriceRange, Protocol, RunEnvironment } from "../engine/index.ts"
import { forecastOf, priceRange, validateInput, withoutRecorded } from "../engine/index.ts"
import type { Turn } from "../log/fold.ts"
import type { CommonInput } from "../log/input.ts"
import { bullets, code, heading, line, section, table } from "../render/blocks.ts"
import { toChat } from "../render/markdown.ts"
import { modelName } from "../render/totals.ts"
import type { Reply } from "./command.ts"

/** A run that is about to be taken up. */
export interface Intent {
  protocol: Protocol
  input: CommonInput
  /** The turns that a resume or a fork need not pay for. */
  recorded?: readonly Turn[]
}

type SentPart = [what: string, text: string]

function listCommonParts(input: CommonInput): SentPart[] {
  return [
    [`The chat, ${plural(input.chat?.messages ?? 0, "message")}`, input.chat?.text ?? ""],
    ...(input.chat?.conclusions ?? []).map((text): SentPart => ["An earlier run's conclusion", text]),
    ...(input.chat?.commands ?? []).map((text): SentPart => ["A command's output, from the chat", text]),
    ...input.files.map(({ path, from, text }): SentPart => [`File ${path}${from ? `, from line ${from}` : ""}`, text]),
    ["The context", input.context],
    ["The topic", input.topic],
    ...input.notes.map((note): SentPart => ["A note", note]),
    ["The project's instructions, in turns with tools", input.instructions],
    ["A map of the project, in opening turns", input.map ?? ""],
  ]
}

export function priceLines({ requests, dollars, unpriced }: PriceRange, limit: number | null): string[] {
  // Both ends get the same digits, and more than cents only where cents would hide the low end of a small price.
  const digits = dollars[0] < 0.01 && dollars[1] < 1 ? 4 : 2
  const [least, most] = dollars.map((amount) => `$${amount.toFixed(digits)}`)
  const range = dollars[1] > 0 ? `About ${least} to ${most}` : "Unknown"
  return [
    `${range}, in ${requests[0]} to ${plural(requests[1], "request")}. It depends on how much the seats read and write.`,
    ...(unpriced.length ? [`That leaves out ${unpriced.join(", ")}, whose price OpenCode does not know.`] : []),
    ...(limit === null ? [] : [`The run pauses before it passes limits.max_cost, which is $${limit}.`]),
  ]
}

export function priceJson({ requests, dollars, unpriced }: PriceRange): object {
  return { requests: { low: requests[0], high: requests[1] }, price: { low: dollars[0], high: dollars[1], unpriced } }
}

/** What a run would send and cost. It calls no model, and writes nothing. */
export function dryRun(environment: RunEnvironment, intent: Intent, verbose = false): Reply {
  const { catalog, settings } = environment
  const input = validateInput(intent.input, environment)
  const forecast = forecastOf(intent.protocol, input)
  const price = priceRange(input, withoutRecorded(forecast.turns, intent.recorded ?? []), catalog.models)
  const seats = [...new Map(forecast.turns.map(({ seat }) => [seat.name, seat.models.map(modelName)]))]
  const parts = [...listCommonParts(input), ...(forecast.sends ?? [])].filter(([, text]) => text)
  const sizes = [
    ...parts.map(([what, text]) => ({ what, tokens: tokensOf(text) })),
    ...(input.images ?? []).map((image) => ({ what: `Image ${image.name}`, tokens: imageTokens([image]) })),
  ]
  const notices = [...input.notices, ...(input.masked ? [`Masked: ${plural(input.masked, "credential")}.`] : [])]
  const seatRows = seats.map(([name, models]) => [name, models.join(", then ")])
  const sizeRows = sizes.map(({ what, tokens }) => [what, tokens])
  const blocks = [
    line(`A dry run of this ${intent.protocol.kind(input)}. No model was called.`),
    ...section("Seats", table(["Seat", "Model"], seatRows)),
    ...section(
      "What would be sent",
      table(["Part", "Tokens, about"], sizeRows),
      bullets([
        ...(input.tools === "never"
          ? []
          : [`Seats may also read the project's files${input.prove ? ", and run code in the sandbox" : ""}.`]),
        ...notices,
      ]),
      ...(verbose ? parts.flatMap(([what, text]) => [heading(3, what), code("", text)]) : []),
    ),
    ...section("Price", bullets(priceLines(price, settings.limits.max_cost))),
  ]
  const json = (): object => ({
    dry_run: true,
    kind: intent.protocol.kind(input),
    seats: seats.map(([name, [model, ...fallbacks]]) => ({ name, model, fallbacks })),
    sends: sizes,
    notices,
    ...priceJson(price),
  })
  return { text: toChat(blocks), json }
}
