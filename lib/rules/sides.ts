import { comparable, readChoice, type Spellings } from "./choice.ts"
import { lastWord, marker } from "./marker.ts"
import { PHRASES, type Phrase, SIDE_WORDS, type Side, WORD_ENDS } from "./phrases.ts"
import { type Line, ownLines, undecorated } from "./speech.ts"

/* Reads which side a free-form message takes. Markers come first, then phrases. When unsure, it gives nothing. */

const SPELLINGS: Spellings<Side> = Object.entries(SIDE_WORDS).flatMap(([side, words]) =>
  words.map((word) => [word, side as Side] as const),
)

const MARKERS = {
  ballot: marker("vote|ballot|(?:投票|表决)(?:结果)?"),
  opinion: marker("stance|position|立场|态度"),
  either: marker("verdict|decision|answer|recommendation|结论|意见|决定"),
}

const QUOTED =
  /"[^"]{0,400}"|“[^”]{0,400}”|「[^」]{0,400}」|‘[^’]{0,400}’(?![a-z])|(?<![a-z])'[^']{0,400}'(?![a-z])|`[^`]{0,400}`/gi
/** A quoted "yes" after "I vote" is still the speaker's own. */
const ONE_WORD = /^.\S{1,8}.$/
const SAMPLE =
  /\b(?:example|sample|format|template|like this|expects?|fixture|input|output|wrote|said|replied|log)\b|例如|示例|格式/i
const CLAUSE_END =
  /;|,? (?=(?:but|so|yet|however|although|though|while|whereas|even (?:if|though))\b)| ?— ?| - |: (?=i\b)|,?(?=但|不过|可是|所以|因此)/
const BOUND_CONDITION =
  /[,;.]? ?(?:but |— ?|- )?(?=(?:only (?:if|when|once|after)|provided|as long as|on condition|unless)\b)|,?(?:但是?)?(?=前提|条件是)/g
const CONCESSION =
  /^(?:although|though|while|whereas|even (?:if|though)|unlike|despite|(?:on |as to |regardless of )?whether|if you ask me|虽然|尽管|即使|就算)[^,]*(?:,|$)/
const UNREAL =
  /\b(?:if|unless|suppose|supposing|assuming|provided|until|once|only when|only after|as long as|on condition|whether|would|could|might|had|were|in principle|in theory|in general|(?:before|when|should|whenever) i)\b|^should\b|'d\b|如果|假如|假设|若|要是|除非|只要|只有|前提|条件是|否则|是否|原则上|才/
/** Before a phrase, these make it someone else's, an earlier one, or a denied one. */
const DISOWNED =
  /\b(?:said|says?|wrote|writes|claims?|thinks|asks?|asked|told|hope|expects?|assumes?|usually|normally|(?:last|previous|first) (?:round|time)|earlier|initially|originally|at first)\b[^,]*,?[^,]{0,3}$|(?:n't|\b(?:not|never|no way|doubt)\b)[^,]*$|说|认为|请|(?:起初|原本|本来|之前|上一?轮|曾|不是|并非|不会)[^,]*$/
const HEDGED = /\b(?:either|nor|yet|or (?:oppose|reject|support|against|no|yes))\b|也不/
const TURN =
  /\b(?:but|so|however|actually|now|final|finally|instead|wait|chang|switch|on (?:balance|reflection|second))|但|现在|最终|改|转/

const RETRACTS = /\b(?:chang|switch|withdraw|actually|second thought|on reflection)|改/i

/** The clauses in which a speaker asserts something: no code, quotes, questions, conditions or concessions. */
function assertions(lines: readonly Line[]): string[] {
  return lines
    .flatMap(({ text, fence }) =>
      fence === null ? [text.replace(QUOTED, (span) => (ONE_WORD.test(span) ? span.slice(1, -1) : " … "))] : [],
    )
    .flatMap((text) =>
      undecorated(text.replace(/^-1\b/, "rejected"))
        .toLowerCase()
        .replaceAll("’", "'")
        .replace(BOUND_CONDITION, " ")
        .split(/(?<=[.!?。])(?!\d)/),
    )
    .flatMap((sentence) => (sentence.endsWith("?") ? [] : sentence.split(CLAUSE_END)))
    .map((clause) =>
      clause
        .slice(0, 600)
        .trim()
        .replace(CONCESSION, "")
        .replace(/[.!。]+$/, "")
        .trim(),
    )
    .filter((clause) => clause && !UNREAL.test(clause))
}

function spoken(lines: readonly Line[], first: Phrase["kind"]): Side | undefined {
  const said = new Map<Phrase["kind"], Side | null>()
  let turned = false
  for (const clause of assertions(lines)) {
    turned ||= TURN.test(clause)
    const core = clause.replace(/^(?:so|but|and|yet|however),? /, "")
    const found = PHRASES.flatMap(({ side, kind, pattern }) => {
      const at = core.search(pattern)
      const isHedged = (side === "for" || side === "against") && HEDGED.test(core)
      return at < 0 || isHedged || DISOWNED.test(core.slice(0, at)) ? [] : [{ side, kind, at }]
    })
    for (const { side, kind } of found.sort((a, b) => a.at - b.at)) {
      // A later side replaces an earlier one only where the speaker marks the turn.
      const agrees = !said.has(kind) || said.get(kind) === side || (turned && kind !== "hint")
      said.set(kind, agrees ? side : null)
      if (side === "abstain") said.set("opinion", side)
    }
    if (found.length) turned = false
  }
  const kind = ([first, "ballot", "opinion"] as const).find((each) => said.has(each)) ?? "hint"
  return said.get(kind) ?? undefined
}

function sideOf(value: string): Side | null {
  const words = comparable(value.slice(0, 200))
    .replace(/^(?:\[|\(|strong(?:ly)? |firm(?:ly)? |still |now |强烈|坚决)+/, "")
    .replace(/^[a-z]+ ?(?:->|→) ?/, "")
  return WORD_ENDS.test(words) ? readChoice(words.replace(/^1\b/, /^\W*-1/.test(value) ? "no" : "1"), SPELLINGS) : null
}

/** Undefined where the message takes no side that can be read. */
function readSide(message: string, kind: "ballot" | "opinion"): Side | undefined {
  const lines = ownLines(message)
  const [own, general] = [MARKERS[kind](lines), MARKERS.either(lines)]
  const prose = own.filter(({ fenced }) => !fenced)
  const marks = prose.some(({ headed, value }) => !headed || sideOf(value))
    ? prose
    : general.filter(({ fenced }) => !fenced)
  const marked = lastWord(
    marks.filter(({ headed, value }) => !headed || value.split(" ").length < 4),
    sideOf,
  )
  // A speaker may still take a marker back in so many words.
  const after = marked ? lines.slice((marks.at(-1)?.line ?? 0) + 1) : []
  if (marked) return (after.some(({ text }) => RETRACTS.test(text)) && spoken(after, kind)) || marked
  const said = spoken(lines, kind)
  if (said) return said
  // A marker in a fence is the answer, unless the prose presents it as a sample.
  if (lines.some(({ fence, text }) => fence === null && SAMPLE.test(text))) return undefined
  const [only] = lines
  const bare =
    lines.length === 1 && only && /^\W*(?:[a-z]+|\p{sc=Han}{1,3})[^\p{L}?？]*$/iu.test(only.text)
      ? sideOf(only.text)
      : null
  return (
    lastWord(
      [...general, ...own].filter(({ fenced }) => fenced),
      sideOf,
    ) ??
    bare ??
    undefined
  )
}

/** Null is a stated abstention, which takes back an earlier vote. Undefined says nothing. */
export function readVote(message: string): boolean | null | undefined {
  const side = readSide(message, "ballot")
  return side && (side === "for" ? true : side === "against" ? false : null)
}

export type Stance = "support" | "oppose" | "neutral"

export function readStance(message: string): Stance | null | undefined {
  const side = readSide(message, "opinion")
  return side && ({ for: "support", against: "oppose", neutral: "neutral", abstain: null } as const)[side]
}

const ROUND =
  /(?:\bround[*"]{0,2} ?[:=：][* ]{0,3}|^[\s#*[(]{0,6}round )(\d{1,6})|^[\s#*]{0,6}第 ?(\d{1,6}|[一二三四五六七八九十]) ?轮/im

/** The round that a message says it belongs to. */
export function readRound(message: string): number | undefined {
  const [, digits, chinese] = ROUND.exec(message) ?? []
  return Number(digits ?? chinese) || "一二三四五六七八九十".indexOf(chinese ?? "?") + 1 || undefined
}
