import { pack } from "../../../base/tokens.ts"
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
/** Work and memory grow with the square of this. */
const MOST_COMPARED = 2500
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
function vectorsOf(claims: readonly Statement[]): [term: string, weight: number][][] {
  const terms = claims.map(({ text, quote = "" }) => [...termsOf(text).difference(termsOf(quote))])
  const counts = new Map<string, number>()
  for (const term of terms.flat()) counts.set(term, (counts.get(term) ?? 0) + 1)
  const weight = (term: string): number =>
    Math.log((Math.max(claims.length, SMALLEST_SAMPLE) + 1) / (counts.get(term) ?? 1))
  return terms.map((own) => {
    const length = Math.sqrt(own.reduce((sum, term) => sum + weight(term) ** 2, 0))
    return own.map((term) => [term, weight(term) / length])
  })
}

interface Compared {
  claim: Statement
  vector: [term: string, weight: number][]
}

/** How alike each two claims are, as the rows of a square matrix. */
function similarities(items: readonly Compared[]): Float32Array[] {
  const rows = items.map(() => new Float32Array(items.length))
  const holders = new Map<string, { at: number; weight: number }[]>()
  for (const [at, { claim, vector }] of items.entries()) {
    const row = rows[at] ?? new Float32Array()
    for (const [term, weight] of vector) {
      const earlier = holders.get(term) ?? []
      for (const other of earlier) row[other.at] = (row[other.at] ?? 0) + weight * other.weight
      earlier.push({ at, weight })
      holders.set(term, earlier)
    }
    for (let other = 0; other < at; other++) {
      const rival = items[other]?.claim ?? claim
      // A reviewer that quotes two pieces of code has told them apart, which also keeps their groups apart.
      const isToldApart = claim.author && claim.author === rival.author && claim.quote !== rival.quote
      const link = isToldApart ? -1 : closeness(claim, rival) * (row[other] ?? 0)
      row[other] = link
      const mirror = rows[other]
      if (mirror) mirror[at] = link
    }
  }
  return rows
}

/** Average linkage, by following a chain of nearest neighbours until two are each other's. Gives groups of indexes. */
function clusters(rows: Float32Array[]): number[][] {
  const open = new Map(rows.map((row, at) => [at, { at, row, members: [at] }]))
  const done: number[][] = []
  const chain: number[] = []
  while (open.size) {
    const tip = open.get(chain.pop() ?? open.keys().next().value ?? 0)
    if (!tip) continue
    const previous = open.get(chain.at(-1) ?? -1)
    let nearest = previous
    let best = previous ? (tip.row[previous.at] ?? 0) : SAME_FROM
    for (const other of open.values()) {
      const link = tip.row[other.at] ?? 0
      if (other !== tip && link > best) [nearest, best] = [other, link]
    }
    if (nearest && nearest !== previous) {
      chain.push(tip.at, nearest.at)
      continue
    }
    open.delete(tip.at)
    if (!nearest) {
      done.push(tip.members)
      continue
    }
    const share = tip.members.length / (tip.members.length + nearest.members.length)
    for (const other of open.values()) {
      const link = share * (tip.row[other.at] ?? 0) + (1 - share) * (nearest.row[other.at] ?? 0)
      nearest.row[other.at] = link
      other.row[nearest.at] = link
    }
    nearest.members.push(...tip.members)
    chain.pop()
  }
  return done
}

/** Groups the claims that say the same thing, in the order given: by the cosine of their terms, their file and line. */
export function duplicateGroups<T extends Statement>(claims: readonly T[]): T[][] {
  const vectors = vectorsOf(claims)
  const items = claims.map((claim, index) => ({ claim, index, vector: vectors[index] ?? [] }))
  const byPlace = [...Map.groupBy(items, ({ claim }) => claim.file).values()].flatMap((inFile) =>
    pack(
      inFile.toSorted((a, b) => (a.claim.line ?? 0) - (b.claim.line ?? 0)),
      MOST_COMPARED,
      () => 1,
    ),
  )
  const inOrder = (a?: { index: number }, b?: { index: number }): number => (a?.index ?? 0) - (b?.index ?? 0)
  return byPlace
    .flatMap((near) => clusters(similarities(near)).map((group) => group.flatMap((at) => near[at] ?? []).sort(inOrder)))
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
