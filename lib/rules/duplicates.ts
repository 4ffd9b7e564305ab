export interface Claim {
  text: string
  file?: string
  line?: number | null
}

const SAME_FROM = 0.11
/** Between just two claims every shared word would count as common, so weights are taken as if among this many. */
const SMALLEST_SAMPLE = 3
const NEAR_LINES = 3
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
function closeness(a: Claim, b: Claim): number {
  if (!a.file || !b.file) return 1
  if (a.file !== b.file) return 0
  if (!a.line || !b.line) return 1
  return Math.abs(a.line - b.line) <= NEAR_LINES ? 1.5 : 0.4
}

/** Groups the claims that say the same thing: cosine of IDF-weighted terms, joined by average linkage. */
export function duplicateGroups<T extends Claim>(claims: readonly T[]): T[][] {
  const terms = claims.map(({ text }) => [...termsOf(text)])
  const counts = new Map<string, number>()
  for (const term of terms.flat()) counts.set(term, (counts.get(term) ?? 0) + 1)
  const weight = (term: string): number =>
    Math.log((Math.max(claims.length, SMALLEST_SAMPLE) + 1) / (counts.get(term) ?? 1))
  const vectors = terms.map((own) => {
    const length = Math.hypot(...own.map(weight))
    return new Map(own.map((term) => [term, weight(term) / length]))
  })
  const similarity = (a: number, b: number): number =>
    [...(vectors[a] ?? [])].reduce((sum, [term, value]) => sum + value * (vectors[b]?.get(term) ?? 0), 0)

  const groups = claims.map((claim) => ({ claim, members: [claim], links: new Map<Group<T>, number>() }))
  for (const [a, first] of groups.entries()) {
    for (const [b, second] of groups.slice(0, a).entries()) {
      const factor = closeness(first.claim, second.claim)
      const link = factor && factor * similarity(a, b)
      if (!link) continue
      first.links.set(second, link)
      second.links.set(first, link)
    }
  }
  return joined(groups)
}

interface Group<T> {
  members: T[]
  /** The summed similarity of its members to another group's. */
  links: Map<Group<T>, number>
}

function joined<T>(all: Group<T>[]): T[][] {
  const groups = new Set(all)
  for (;;) {
    let best: { average: number; pair?: [Group<T>, Group<T>] } = { average: SAME_FROM }
    for (const a of groups) {
      for (const [b, sum] of a.links) {
        const average = sum / (a.members.length * b.members.length)
        if (average > best.average) best = { average, pair: [a, b] }
      }
    }
    if (!best.pair) return [...groups].map(({ members }) => members)
    const [kept, gone] = best.pair
    groups.delete(gone)
    kept.members.push(...gone.members)
    for (const [other, sum] of gone.links) {
      other.links.delete(gone)
      if (other === kept) continue
      const total = sum + (kept.links.get(other) ?? 0)
      kept.links.set(other, total)
      other.links.set(kept, total)
    }
  }
}
