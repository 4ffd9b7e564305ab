import { git } from "../../../workspace/git.ts"
import { type EditedLine, editsBetween } from "./edits.ts"
import { isTidying } from "./kinds.ts"

/* Finds the commit that wrote what a fix took out, behind those that only moved or touched the line. */

const MOST_PASSED_OVER = 4
/** Git knows moved code by a stretch of it, so the lines on either side are blamed too. */
const NEIGHBOURS = 4

interface Blamed {
  commit: string
  subject: string
  /** The line's number now, and in that commit. */
  number: number
  numberThen: number
  /** Its file in that commit and in the parent, as "commit:path". A new file has no `before`. */
  after: string
  before: string | undefined
}

/** Git quotes an unusual path as C does, which is also JSON for all but control characters. */
const unquoted = (path: string): string => (path.startsWith('"') ? JSON.parse(path) : path)

function parseBlame(porcelain: string): Blamed[] {
  return porcelain.split(/^\t[^\n]*\n/m).flatMap((entry): Blamed[] => {
    const [, commit, numberThen, number] = /^(\w+) (\d+) (\d+)/.exec(entry) ?? []
    if (!commit) return []
    const field = (name: string): string => new RegExp(`^${name} (.*)$`, "m").exec(entry)?.[1] ?? ""
    const [, parent, oldPath = ""] = /^(\w+) (.*)$/.exec(field("previous")) ?? []
    return [
      {
        commit,
        subject: field("summary"),
        number: Number(number),
        numberThen: Number(numberThen),
        after: `${commit}:${unquoted(field("filename"))}`,
        before: parent && `${parent}:${unquoted(oldPath)}`,
      },
    ]
  })
}

/** For each of the lines of `path` at `commit`, the commit that wrote its faulty part, or null where that is unclear. */
export async function blameLines(
  root: string,
  commit: string,
  path: string,
  lines: readonly EditedLine[],
  signal: AbortSignal,
): Promise<(string | null)[]> {
  const added = new Map<string, Promise<EditedLine[]>>()
  async function wrote({ subject, before, after, numberThen }: Blamed, faulty: EditedLine): Promise<boolean> {
    if (isTidying(subject)) return false
    if (!before) return true
    const edits = added.get(after) ?? editsBetween(root, before, after, signal).then((each) => each.added)
    added.set(after, edits)
    return (await edits).some(({ number, pairs }) => number === numberThen && !pairs.isDisjointFrom(faulty.pairs))
  }

  const passedOver = new Set<string>()
  const authors = new Map<number, string>()
  let open = lines
  for (let pass = 0; pass <= MOST_PASSED_OVER && open.length; pass++) {
    const options = [
      ...["--line-porcelain", "--no-textconv", "-w", "-M", "-C", "--no-ignore-revs-file"],
      ...[...passedOver].map((each) => `--ignore-rev=${each}`),
      ...open.map(({ number }) => `-L${Math.max(1, number - NEIGHBOURS)},${number + NEIGHBOURS}`),
    ]
    const blamed = parseBlame(await git(root, ["blame", ...options, commit, "--", path], { signal }))
    // Git stays with a commit that it was told to pass over if it finds no earlier form of the line.
    const moved = blamed.filter((each) => !passedOver.has(each.commit))
    const stillOpen: EditedLine[] = []
    for (const each of moved) {
      const faulty = open.find(({ number }) => number === each.number)
      if (!faulty) continue
      if (await wrote(each, faulty)) authors.set(faulty.number, each.commit)
      else {
        passedOver.add(each.commit)
        stillOpen.push(faulty)
      }
    }
    open = stillOpen
  }
  return lines.map(({ number }) => authors.get(number) ?? null)
}
