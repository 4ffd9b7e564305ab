import { comparable, readChoice } from "./choice.ts"
import { LIMITS } from "./limits.ts"
import { lastWord, marker } from "./marker.ts"
import { ownLines, undecorated } from "./speech.ts"

export interface Choice {
  letter: string
  text: string
}

export interface Ballot {
  kind: "ballot"
  /** Letters, first choice first. */
  votes: string[]
  position: string | null
}

const votesIn = marker("vote|投票|表决")
const positionsIn = marker("position|立场")

/** A, B, … Z, AA, AB, … */
export function letterAt(index: number): string {
  return (index >= 26 ? letterAt(Math.floor(index / 26) - 1) : "") + String.fromCharCode(65 + (index % 26))
}

export function lettered(texts: readonly string[]): Choice[] {
  return texts.map((text, index) => ({ letter: letterAt(index), text }))
}

function readLetters(value: string, choices: readonly Choice[]): string[] | null {
  const bare = undecorated(value).replace(/\b(?:options?|positions?)\s+|选项|方案|立场/gi, "")
  const match = /^[[(]?([a-z]{1,2}(?:\s?(?:,|&|\+|、|和|and\b)\s?[a-z]{1,2}\b)*)[\])]?(?![a-z0-9+#])(.*)$/i.exec(bare)
  if (!match) return null
  const [, list = "", rest = ""] = match
  const letters = [...new Set(list.toUpperCase().split(/\s?(?:,|&|\+|、|和|AND\b)\s?/))]
  if (!letters.every((letter) => choices.some((choice) => choice.letter === letter))) return null

  const named = readChoice(rest.replace(/^[\s.:,—–-]+/, ""), spellingsOf(choices))
  if (named !== null) return letters.includes(named) ? letters : null
  // "A good question" and "A or B" are no votes for A.
  const isRemark = /^\s*(?:$|[.:;,(。—–-]|because\b)/i.test(rest)
  return isRemark && readChoice(`x${rest}`, [["x", true]]) ? letters : null
}

function spellingsOf(choices: readonly Choice[]): [string, string][] {
  return choices.map(({ letter, text }) => [comparable(text).replace(/[.。]$/, ""), letter])
}

/** A vote for exactly one of a closed list. Text goes before letters, since an option may be called "C". */
export function readOptionBallot(
  reply: string,
  options: readonly Choice[],
  synonyms: [string, string][] = [],
): Ballot | null {
  const votes = lastWord(votesIn(reply), (value) => {
    const byText = readChoice(value, [...spellingsOf(options), ...synonyms])
    const letters = byText === null ? readLetters(value, options) : [byText]
    return letters?.length === 1 ? letters : null
  })
  return votes ? { kind: "ballot", votes, position: null } : null
}

/** A vote for positions lettered so far, a new position, or both. */
export function readOpenBallot(reply: string, positions: readonly Choice[]): Ballot | null {
  const lines = ownLines(reply)
  const readVotes = (value: string): string[] | null => {
    const byText = readChoice(value, spellingsOf(positions))
    return byText === null ? readLetters(value, positions) : [byText]
  }
  const [voteMarks, positionMarks] = [votesIn(lines), positionsIn(lines)]
  const votes = lastWord(voteMarks, readVotes)
  const stated = lastWord(positionMarks, (value) => {
    const line = value.replaceAll("**", "").trim()
    return /[\p{L}\p{N}]/u.test(line) ? line.slice(0, LIMITS.labelChars) : null
  })
  if (!stated) return votes ? { kind: "ballot", votes, position: null } : null
  // "POSITION: B" is a vote in the wrong words.
  const pointedAt = readLetters(stated, positions)
  // Right after a vote a position restates it. After further argument it takes its place.
  const withdrawn = (positionMarks.at(-1)?.line ?? 0) > (voteMarks.at(-1)?.line ?? 0) + 1
  return { kind: "ballot", votes: (withdrawn ? null : votes) ?? pointedAt ?? [], position: pointedAt ? null : stated }
}

export const YES_OR_NO: Choice[] = lettered(["yes", "no"])

const HEDGE =
  /\b(?:but|however|though|although|except|only|with(?! no)|contingent|provided|if|once|after|must|should|needs?)\b|但|不过|需要|必须/i

export function readDraftBallot(reply: string): Ballot | null {
  const yes = ["accept", "approve", "no objection", "no objections", "赞成", "同意"].map((word): [string, string] => [
    word,
    "A",
  ])
  const no = ["reject", "反对", "不同意"].map((word): [string, string] => [word, "B"])
  const ballot = readOptionBallot(reply, YES_OR_NO, [...yes, ...no])
  // "Yes, but…" is an amendment. The repair turn asks which of the two was meant.
  return ballot?.votes[0] === "A" && HEDGE.test(votesIn(reply).at(-1)?.value ?? "") ? null : ballot
}
