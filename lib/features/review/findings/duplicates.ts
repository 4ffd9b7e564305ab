import { chunk } from "../../../base/tokens.ts"
import type { Finding } from "./schema.ts"

export interface Statement {
  text: string
  file?: string
  line?: number | null
  author?: string
  /** The code that it is about, if that was found. */
  quote?: string
}

const SAME_FROM = 0.11
/** Between just two claims every shared word would count as common, so weights are taken as if among this many. */
const SMALLEST_SAMPLE = 3
const NEAR_LINES = 3
/** Of one file, in the order of their lines. The work grows with the cube of this. */
const MOST_COMPARED = 150
const FILLER = new Set(
  "the a an of to in is are be and or but for with that this it its as on by at from not no when which if can could should would will may has have was so than then into".split(
    " ",
  ),
)

/** Word stems, with identifiers both whole and in their parts. Chinese goes by pairs of characters. */
function termsOf(text: string): Set<string> {
  const words =
    text
      .replace(/([a-z0-9])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .match(/[^\P{L}\p{sc=Han}][^\P{L}\p{sc=Han}]+|\d{2,}/gu) ?? []
  const identifiers = (text.match(/\w+/g) ?? []).filter((word) => /[a-z][A-Z]|_/.test(word))
  const pairs = [...text.matchAll(/(?=(\p{sc=Han}{2}))/gu)].map(([, pair = ""]) => pair)
  return new Set([
    ...words.filter((word) => !FILLER.has(word)).map((word) => word.slice(0, 5)),
    ...identifiers,
    ...pairs,
  ])
}

/** Text alone cannot tell one fault from the same kind of fault elsewhere. */
function closeness(a: Statement, b: Statement): number {
  if (!a.line || !b.line) return 1
  return Math.abs(a.line - b.line) <= NEAR_LINES ? 1.5 : 0.4
}

/** Each claim as a unit vector of its IDF-weighted terms. Any two faults of one line share the words of that line. */
function weighTerms(claims: readonly Statement[]): Map<string, number>[] {
  const terms = claims.map(({ text, quote = "" }) => [...termsOf(text).difference(termsOf(quote))])
  const uses = Map.groupBy(terms.flat(), (term) => term)
  const weight = (term: string): number =>
    Math.log((Math.max(claims.length, SMALLEST_SAMPLE) + 1) / (uses.get(term)?.length ?? 1))
  return terms.map((own) => {
    const length = Math.sqrt(own.reduce((sum, term) => sum + weight(term) ** 2, 0))
    return new Map(own.map((term) => [term, weight(term) / length]))
  })
}

interface Compared {
  claim: Statement
  vector: Map<string, number> | undefined
}

function measureLikeness({ claim: a, vector: own }: Compared, { claim: b, vector: other }: Compared): number {
  // A reviewer that quotes two pieces of code has told them apart, which also keeps their groups apart.
  if (a.author && a.author === b.author && a.quote !== b.quote) return -1
  let cosine = 0
  for (const [term, weight] of own ?? []) cosine += weight * (other?.get(term) ?? 0)
  return closeness(a, b) * cosine
}

/** Joins the two groups that are most alike on average, until no two are alike enough. */
function cluster<Item extends Compared>(items: readonly Item[]): Item[][] {
  // `likeness` sums that of a group's members to each item.
  const groups = items.map((item, at) => ({
    members: [at],
    likeness: items.map((other) => measureLikeness(item, other)),
  }))
  for (;;) {
    let best = { link: SAME_FROM, into: -1, from: -1 }
    for (const [into, { members, likeness }] of groups.entries())
      for (const [from, other] of groups.slice(0, into).entries()) {
        const link =
          other.members.reduce((sum, at) => sum + (likeness[at] ?? 0), 0) / members.length / other.members.length
        if (link > best.link) best = { link, into, from }
      }
    const [kept, joined] = [groups[best.into], groups[best.from]]
    if (!kept || !joined) return groups.map(({ members }) => members.flatMap((at) => items[at] ?? []))
    kept.members.push(...joined.members)
    kept.likeness = kept.likeness.map((own, at) => own + (joined.likeness[at] ?? 0))
    groups.splice(best.from, 1)
  }
}

/** Groups the claims that say the same thing, in the order given: by the cosine of their terms, their file and line. */
export function duplicateGroups<T extends Statement>(claims: readonly T[]): T[][] {
  const vectors = weighTerms(claims)
  const items = claims.map((claim, index) => ({ claim, index, vector: vectors[index] }))
  const byLine = items.toSorted((a, b) => (a.claim.line ?? 0) - (b.claim.line ?? 0))
  const inOrder = (a?: { index: number }, b?: { index: number }): number => (a?.index ?? 0) - (b?.index ?? 0)
  return [...Map.groupBy(byLine, ({ claim }) => claim.file).values()]
    .flatMap((inFile) => chunk(inFile, MOST_COMPARED).flatMap(cluster))
    .map((group) => group.sort(inOrder))
    .sort(([a], [b]) => inOrder(a, b))
    .map((group) => group.map(({ claim }) => claim))
}

const PLAINLY_FROM = { title: 0.6, whole: 0.3 }

type Wording = Pick<Finding, "title" | "why" | "quote">

function overlap(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  return a.intersection(b).size / Math.max(1, Math.sqrt(a.size * b.size))
}

/**
 * Whether two claims on one piece of code plainly name one fault: the titles say the same in words that are not the
 * code's own, about the same names in it, and the explanations agree. It is far stricter than grouping.
 */
export function plainlyNameOneFault(a: Wording, b: Wording): boolean {
  if (a.title === b.title && a.why === b.why) return true
  const code = termsOf(`${a.quote} ${b.quote}`)
  const [first, second] = [termsOf(a.title), termsOf(b.title)]
  const [names, otherNames] = [first.intersection(code), second.intersection(code)]
  const prose = ({ title, why }: Wording): Set<string> => termsOf(`${title} ${why}`).difference(code)
  return (
    (names.isSubsetOf(otherNames) || otherNames.isSubsetOf(names)) &&
    (a.title === b.title || overlap(first.difference(code), second.difference(code)) >= PLAINLY_FROM.title) &&
    overlap(prose(a), prose(b)) >= PLAINLY_FROM.whole
  )
}
