import { LIMITS } from "../../base/limits.ts"
import { letterAt } from "../../base/names.ts"
import { oneLine } from "../../base/text.ts"
import type { Outcome } from "../../log/events.ts"
import { isKind } from "../../log/fold.ts"
import { unfencedLines } from "../../replies/fences.ts"
import { comparable, finalMarker, labelReader, withoutEmphasis } from "../../replies/markers.ts"
import type { Ballot, Choice, Sides } from "./schema.ts"

const finalVote = finalMarker(["VOTE"])
const finalPosition = finalMarker(["POSITION"])
const finalVoteOrPosition = finalMarker(["VOTE", "POSITION"])

export function lettered(texts: readonly string[]): Choice[] {
  return texts.map((text, index) => ({ letter: letterAt(index), text }))
}

/** The choices in a vote on a joint plan. */
export const YES_OR_NO: Choice[] = lettered(["yes", "no"])
export const YES = letterAt(0)

/** Beside an option called "C", a letter could mean two things. */
export function showsLetters(options: readonly Choice[]): boolean {
  return !options.some(({ text }) => options.some(({ letter }) => comparable(letter) === comparable(text)))
}

/** The letter of the choice that `value` is: by its text or, where letters were shown, by "B" or "B. MySQL". */
function findLetter(value: string, choices: readonly Choice[], byLetter: boolean): string | null {
  const given = comparable(value)
  const is = (spelling: string): boolean => comparable(spelling) === given
  const named = choices.find(({ text }) => is(text))
  const listed = byLetter ? choices.find(({ letter, text }) => is(letter) || is(`${letter}. ${text}`)) : undefined
  return (named ?? listed)?.letter ?? null
}

function makeBallot(votes: string[]): Ballot {
  return { kind: "ballot", votes, position: null }
}

/** A vote for exactly one of a closed list. */
export function readOptionBallot(
  reply: string,
  options: readonly Choice[],
  byLetter = showsLetters(options),
): Ballot | null {
  const letter = finalVote(reply, ({ value }) => findLetter(value, options, byLetter))
  return letter ? makeBallot([letter]) : null
}

export function readDraftBallot(reply: string): Ballot | null {
  return readOptionBallot(reply, YES_OR_NO, false)
}

/** A vote for one or more of the positions lettered so far, or a new position. The first `rivals` exclude each other. */
export function readOpenBallot(reply: string, positions: readonly Choice[], rivals = 0): Ballot | null {
  const read = positions.length ? finalVoteOrPosition : finalPosition
  return read(reply, ({ label, value }): Ballot | null => {
    const only = findLetter(value, positions, true)
    if (only) return makeBallot([only])
    const isTemplate = /^<.*>$/.test(value)
    if (label === "POSITION") return isTemplate ? null : { kind: "ballot", votes: [], position: value }
    const letters = value.split(/[,，、]/).map((part) => findLetter(part, positions, true))
    if (positions.slice(0, rivals).filter(({ letter }) => letters.includes(letter)).length > 1) return null
    return letters.every((letter) => letter !== null) ? makeBallot([...new Set(letters)]) : null
  })
}

const sideLine = labelReader(["SIDE"])

/** Two or more `SIDE:` lines, or else no alternatives. */
export function readSides(reply: string): Sides {
  const texts = unfencedLines(reply).flatMap(
    (line) => oneLine(sideLine(withoutEmphasis(line))?.value ?? "", LIMITS.labelChars) || [],
  )
  const isNew = (text: string, index: number): boolean =>
    texts.findIndex((other) => comparable(other) === comparable(text)) === index
  const alternatives = texts.slice(0, 100).filter((text, index) => !/^<.*>$/.test(text) && isNew(text, index))
  return { kind: "sides", alternatives: alternatives.length > 1 ? alternatives.slice(0, LIMITS.options) : [] }
}

export function getBallot(result: Outcome<Ballot | Sides>): Ballot | null {
  return result.ok && isKind(result.reading, "ballot") ? result.reading : null
}
