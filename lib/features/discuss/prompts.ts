import { tagged } from "../../engine/index.ts"
import type { Seat } from "../../log/input.ts"
import type { DiscussInput, Poll } from "./schema.ts"
import { joinSamePositions, tally } from "./tally.ts"

export function persona(seat: Seat, side: string): string {
  return [`You are ${seat.name}.`, seat.brief, side].filter(Boolean).join(" ")
}

export const OPENING = "\nGive your answer, your evidence, its main risk, and what would change your mind. "

export function laterRound(input: DiscussInput): string {
  const task = input.mode === "debate" ? "Rebut the strongest point against you" : "Build on the others' best points"
  return `\n${task}, concede what is right, and say what would change your mind. Add only what is new. Move for evidence, never to fit in. `
}

export const ON_DRAFT =
  "\nCheck the draft against your concerns and the evidence. Accept it if it has no fault that would make it fail. " +
  "Otherwise give the amendments that would change your mind. "

export const OWN_VIEW = "Vote your own view, whatever side you argued. "

export const REPAIR =
  "Your reply does not end in one plain ballot. Say what you meant, with the ballot alone and no further word. " +
  "Backing that depends on a change is not backing. "

export const FIRST_DRAFT =
  "\nWrite one joint plan from these contributions: concrete, complete, and ready to act on. Where they conflict, " +
  "choose, and say why. List the risks and objections that remain. Reply with the plan alone; the experts will vote on it."

export const REDRAFT =
  "\nRewrite the draft to meet the sound amendments, and leave alone what nobody faulted. Where you turn one down, " +
  "say why in the plan. Reply with the whole plan alone; the experts will vote on it."

export function finalCount(poll: Poll): string[] {
  const [joined = poll] = joinSamePositions([poll])
  const { rows, abstained } = tally(joined)
  const lines = rows.map(({ letter, text, backers }) => `${letter}. ${text}: ${backers.join(", ")}`)
  const unbacked = joined.choices.filter(({ letter }) => !rows.some((row) => row.letter === letter))
  lines.push(...unbacked.map(({ letter, text }) => `${letter}. ${text}: no vote`))
  if (abstained.length) lines.push(`No ballot: ${abstained.join(", ")}`)
  return tagged("final-ballots", lines.join("\n"))
}

/** An argument that a seat was told to make is no sign of what it believes. */
export function assignedSides({ mode, seats }: DiscussInput, named: readonly string[]): string {
  if (mode !== "debate") return ""
  const sides = named.flatMap((text, index) => (seats[index] ? `${seats[index].name} for ${JSON.stringify(text)}` : []))
  return `The seats were told which side to argue${sides.length ? `: ${sides.join(", ")}` : ""}. Their final ballots are their own view.\n`
}

export function verdictTask(input: DiscussInput): string {
  const answer =
    input.mode === "debate" ? "Open with your recommendation in one sentence" : "Give the plan that you recommend"
  return (
    `\nGive the verdict. ${answer}, then the evidence that decides it, the best case against it, and what would ` +
    "change the answer. Represent dissent fairly. You may disagree with the ballots, but say so, and claim no agreement that they lack."
  )
}
