import { diffArrays } from "diff"
import { LIMITS } from "../../../base/limits.ts"
import { git } from "../../../workspace/git.ts"
import { tokenLines } from "./tokens.ts"

/* What an edit does to the code itself, with layout, comments, moves and renamings left aside. */

/** A line that an edit removes or adds. */
export interface EditedLine {
  number: number
  /** The pairs of neighbouring tokens that this side of the edit has, and the other has not. */
  pairs: Set<string>
}

export interface Edits {
  removed: EditedLine[]
  added: EditedLine[]
}

interface Line {
  number: number
  tokens: string[]
}

interface Hunk {
  old: Line[]
  now: Line[]
}

/** Past this many changed lines a file counts as rewritten. */
const MOST_EDITS = 2000

const textOf = ({ tokens }: Line): string => tokens.join(" ")
const isName = (token: string): boolean => /^[\p{L}_$]/u.test(token)

function hunksOf(before: Line[], after: Line[]): Hunk[] {
  const changes = diffArrays(before.map(textOf), after.map(textOf), { maxEditLength: MOST_EDITS })
  if (!changes) return [{ old: before, now: after }]
  const [old, now] = [[...before], [...after]]
  const hunks: Hunk[] = [{ old: [], now: [] }]
  for (const { added, removed, count } of changes) {
    const lines = { old: added ? [] : old.splice(0, count), now: removed ? [] : now.splice(0, count) }
    if (added || removed) Object.assign(hunks.at(-1) ?? {}, added ? { now: lines.now } : { old: lines.old })
    else hunks.push({ old: [], now: [] })
  }
  return hunks
}

/** The old name of each name that is new to the file, and takes that one's place more than once. */
function renamings(hunks: readonly Hunk[], before: readonly Line[]): Map<string, string> {
  const known = new Set(before.flatMap(({ tokens }) => tokens))
  const swaps = hunks.flatMap(({ old, now }) =>
    now.flatMap(({ tokens }, row) => {
      const earlier = old[row]?.tokens.length === tokens.length ? old[row].tokens : []
      return earlier.flatMap((was, at) => {
        const name = tokens[at] ?? ""
        return isName(was) && isName(name) && !known.has(name) ? [{ name, was }] : []
      })
    }),
  )
  const repeated = [...Map.groupBy(swaps, ({ name, was }) => `${name} ${was}`).values()].filter(
    ({ length }) => length > 1,
  )
  return new Map(repeated.flat().map(({ name, was }) => [name, was]))
}

function pairsOf(tokens: readonly string[]): string[] {
  return [...tokens, ""].map((token, index) => `${tokens[index - 1] ?? ""} ${token}`)
}

/** The lines of one side that do something which the other side's do not. `moved` has that side's from every hunk. */
function differing(own: readonly Line[], other: readonly Line[], moved: ReadonlySet<string>): EditedLine[] {
  const withoutBrackets = (lines: readonly Line[]): string =>
    lines.flatMap(({ tokens }) => tokens.filter((token) => !"(){}\\".includes(token))).join(" ")
  const isOnlyWrapped = own.length !== other.length && withoutBrackets(own) === withoutBrackets(other)
  if (isOnlyWrapped) return []
  const kept = new Set(other.flatMap(({ tokens }) => pairsOf(tokens)))
  return own.flatMap((line) => {
    const pairs = new Set(pairsOf(line.tokens)).difference(kept)
    const isCode = line.tokens.some((token) => /[\p{L}\d]/u.test(token))
    return isCode && pairs.size && !moved.has(textOf(line)) ? [{ number: line.number, pairs }] : []
  })
}

async function linesAt(root: string, file: string, signal: AbortSignal): Promise<Line[]> {
  const source = await git(root, ["cat-file", "blob", file], { signal, maxBytes: LIMITS.reviewFileBytes })
  return tokenLines(source).flatMap((tokens, index) => (tokens.length ? [{ number: index + 1, tokens }] : []))
}

/** The edits from one version of a file to another. Each is named as "commit:path". */
export async function editsBetween(root: string, from: string, to: string, signal: AbortSignal): Promise<Edits> {
  const [before, after] = await Promise.all([linesAt(root, from, signal), linesAt(root, to, signal)])
  const oldNames = renamings(hunksOf(before, after), before)
  const unrenamed = after.map((line) => ({ ...line, tokens: line.tokens.map((token) => oldNames.get(token) ?? token) }))
  const hunks = hunksOf(before, unrenamed)
  const allOld = new Set(hunks.flatMap(({ old }) => old.map(textOf)))
  const allNow = new Set(hunks.flatMap(({ now }) => now.map(textOf)))
  return {
    removed: hunks.flatMap(({ old, now }) => differing(old, now, allNow)),
    added: hunks.flatMap(({ old, now }) => differing(now, old, allOld)),
  }
}
