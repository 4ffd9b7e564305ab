import { hasChangeWord, hasRetraction } from "./change-words.ts"
import { readMarkerValue } from "./marker-value.ts"
import { findMarkers, type Marker, readMarkedSide } from "./markers.ts"
import { type Line, ownLines } from "./own-lines.ts"
import type { Reading, Statement } from "./side.ts"
import { readSpokenSides } from "./spoken-side.ts"

/* Reads which side a free-form message takes. Markers come first, then phrases. When unsure, it gives nothing. */

const INTRODUCES_SAMPLE =
  /\b(?:example|sample|format|template|like this|expects?|fixture|input|output|wrote|said|replied|log)\b|例如|示例|格式/i
/** A whole message such as "**Yes.**", "赞成!" or "👍". */
const ONE_WORD = /^[^\p{L}\d]{0,12}(?:[a-z]{1,12}|[一-鿿]{1,4}|1|👍|👎)[^\p{L}\d?]{0,12}$/iu
/** A marker's value, to the next punctuation. */
const VALUE_ITSELF = /^[^.!;,—。]*[.!;,—。]*/
/** Only prose with one of these is read beside a marker, which keeps the common case fast. */
const MAY_STATE_SIDE =
  /\bi(?:'m| am)? (?:vot|oppos|support|reject|approv|abstain)|\b(?:my vote is|now|this round)\b|现在|这一?[轮次]|我.{0,4}(?:投|反对|赞成|同意|支持)/i

function readSpokenSide(lines: readonly Line[], wanted: Statement): Reading | undefined {
  const sides = readSpokenSides(lines)
  if (sides.ballot === "abstain" && !sides.opinion) return "abstain"
  const kind = ([wanted, "ballot", "opinion", "hint"] as const).find((each) => sides[each])
  // Opinions and hints that differ are often about different things, so they take no earlier vote back.
  return kind && (kind === "ballot" || sides[kind] !== "contradiction") ? sides[kind] : undefined
}

/** Beside `VOTE:`, a general label such as `Verdict:` matters only where it takes a side too. */
function selectMarkers(markers: readonly Marker[], wanted: Statement): Marker[] {
  const hasOwnLabel = markers.some(({ kind }) => kind === wanted)
  return markers.filter(
    ({ kind, side }) =>
      kind === wanted || (kind === "general" && (!hasOwnLabel || side === "for" || side === "against")),
  )
}

/** A speaker may take a marker back in so many words, or contradict it: "VOTE: yes. I vote no." */
function checkAgainstProse(marked: Reading, last: Marker, lines: readonly Line[], wanted: Statement): Reading {
  const restOfLine = lines[last.line]?.text.slice(last.valueStart).replace(VALUE_ITSELF, "") ?? ""
  const after = [...(restOfLine ? [{ text: restOfLine, fence: null }] : []), ...lines.slice(last.line + 1)]
  if (after.some(({ text }) => hasChangeWord(text)))
    return readSpokenSide(after, wanted) ?? (after.some(({ text }) => hasRetraction(text)) ? "abstain" : marked)
  const sides = after.some(({ text }) => MAY_STATE_SIDE.test(text)) ? readSpokenSides(after) : {}
  const stated = sides[wanted]
  return stated && stated !== marked ? "contradiction" : marked
}

/** Undefined where the message takes no side that can be read. */
function readSide(message: string, wanted: Statement): Reading | undefined {
  const lines = ownLines(message)
  const markers = findMarkers(lines)
  const { prose = [], fenced = [] } = Object.groupBy(markers, ({ isFenced }) => (isFenced ? "fenced" : "prose"))
  const inProse = selectMarkers(prose, wanted)
  const [marked, last] = [readMarkedSide(lines, inProse), inProse.at(-1)]
  if (marked && last) return checkAgainstProse(marked, last, lines, wanted)

  const spoken = readSpokenSide(lines, wanted)
  if (spoken) return spoken
  const [first] = lines
  if (first && lines.length === 1 && ONE_WORD.test(first.text)) return readMarkerValue(first.text) ?? undefined

  // A marker in a fence is the answer, unless the prose presents it as a sample.
  if (!fenced.length || lines.some(({ fence, text }) => fence === null && INTRODUCES_SAMPLE.test(text)))
    return undefined
  return readMarkedSide(lines, selectMarkers(fenced, wanted))
}

const VOTES = { for: true, against: false, neutral: null, abstain: null, contradiction: null } as const

/** Null is an abstention or a contradiction, which takes back an earlier vote. Undefined says nothing. */
export function readVote(message: string): boolean | null | undefined {
  const reading = readSide(message, "ballot")
  return reading && VOTES[reading]
}

export type Stance = "support" | "oppose" | "neutral"

const STANCES = { for: "support", against: "oppose", neutral: "neutral", abstain: null, contradiction: null } as const

export function readStance(message: string): Stance | null | undefined {
  const reading = readSide(message, "opinion")
  return reading && STANCES[reading]
}
