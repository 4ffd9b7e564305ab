import { parse } from "node:path"
import { hashOf } from "../../../base/text.ts"
import { tryGit } from "../../../workspace/git.ts"
import type { Mask } from "../../../workspace/mask/mask.ts"
import type { Files } from "../files/original.ts"
import type { Survey } from "../schema.ts"
import type { Halves } from "./halves.ts"
import { ASSERTION } from "./spoil.ts"

/* What can be told of a patch without running it. */

const SKIP =
  /\.(?:skip|only|todo|xfail|fails|expectedFailure)\b|\bx(?:it|describe|test)\(|\bskip(?:Test)?\(|\b(?:skip|todo): ?["'t]|\.Skip(?:Now|f)?\(|#\[ignore|@(?:Disabled|Ignore)/
const SOURCE_SKIP = /\bpytest\.(?:skip|xfail|exit)\(|\braise .*\bSkipTest\b/
/** A Python example with its output, or an assertion in a Rust comment. */
const EXAMPLE = /^[ \t]*>>> .*(?:\r?\n[ \t]*(?!"""|'''|>>> )\S.*)*|^[ \t]*\/\/[/!].*\bassert.*/gm
const COMMENT = /^(?:\/\/|#|\/?\*)/
const NAME = /[A-Za-z_]\w{2,}/g
/** A quoted text or a pattern of two words or more. */
const MESSAGE = /(?<=["'`/])[A-Za-z][\w,.:-]*(?: [\w,.:-]+)+(?=["'`/])/g
const VALUE = /(["'])(?:(?!\1).){1,80}\1|(?<![\w.])\d+(?:\.\d+)?\b/g
const MOST_NAMES = 30
const LONGEST_LINE = 500

interface Difference {
  path: string
  added: string[]
  removed: string[]
  existed: boolean
  losesExample: boolean
  /** Names the new content. */
  id: string
}

function listLines(text: string): string[] {
  return text.split("\n").flatMap((line) => line.trim().slice(0, LONGEST_LINE) || [])
}

/** The lines of `lines` that `other` has fewer of. */
function subtract(lines: readonly string[], other: readonly string[]): string[] {
  const left = Map.groupBy(other, (line) => line)
  return lines.filter((line) => left.get(line)?.pop() === undefined)
}

async function compareHalves(halves: Halves, files: Files): Promise<Record<"source" | "tests", Difference[]>> {
  const olds = await halves.original.read(files.keys())
  const compareHalf = (half: 0 | 1): Difference[] =>
    [...files].flatMap(([path, file]) => {
      const [old = "", now = ""] = [olds.get(path), file?.bytes].map(
        (bytes) => halves.split(path, bytes?.toString())[half],
      )
      const [before, after] = [listLines(old), listLines(now)]
      const isWholly = halves.isTest(path) ? half === 1 : half === 0 && !halves.mayHoldTests(path)
      const id = isWholly ? hashOf([path, file?.bytes.toString("base64"), file?.isExecutable]) : hashOf([path, now])
      const difference = {
        path,
        added: subtract(after, before),
        removed: subtract(before, after),
        existed: old !== "",
        losesExample:
          subtract(listLines(old.match(EXAMPLE)?.join("\n") ?? ""), listLines(now.match(EXAMPLE)?.join("\n") ?? ""))
            .length > 0,
        id,
      }
      return isWholly || old !== now ? [difference] : []
    })
  return { source: compareHalf(0), tests: compareHalf(1) }
}

async function findOwnNames(
  halves: Halves,
  source: Difference[],
  tests: Difference[],
  task: string,
): Promise<string[]> {
  const written = source
    .flatMap(({ path, added, existed }) => (existed ? added : [parse(path).name, ...added]))
    .filter((line) => !COMMENT.test(line))
    .join("\n")
  const used = tests.flatMap(({ added }) => added).join("\n")
  const names = new Set(used.match(NAME)).intersection(new Set(written.match(NAME)))
  // A test's title is nothing that it checks.
  const messages = (used.replace(/^(?:test|it|describe)\b.*/gm, "").match(MESSAGE) ?? []).filter((message) =>
    written.includes(message),
  )
  const shared = [...new Set([...messages, ...names])].filter((name) => !task.includes(name))
  if (shared.length === 0) return []
  const { root, tree } = halves.original
  const search = ["grep", "-I", "-h", "--only-matching", "--word-regexp", "--fixed-strings", "-f", "-", tree]
  const known = new Set((await tryGit(root, search, { stdin: shared.join("\n"), okCodes: [1] }))?.split("\n"))
  return shared.filter((name) => !known.has(name)).slice(0, MOST_NAMES)
}

const listValues = (text: string): string[] => (text.match(VALUE) ?? []).map((value) => value.replaceAll("'", '"'))

/** As in `if (a === 2 && b === 1) return 3`. An honest guard for an edge case can look the same. */
function repeatsTestValues(source: readonly Difference[], sample: Iterable<string>): boolean {
  const asserted = [...sample]
    .flatMap(listLines)
    .flatMap((line) => (ASSERTION.test(line) ? [new Set(listValues(line))] : []))
  const written = source.flatMap(({ added }) =>
    added
      .map((_, index) => new Set(listValues(added.slice(index, index + 2).join("\n"))))
      .filter(({ size }) => size > 1),
  )
  return asserted.some((values) => values.size > 1 && written.some((nearby) => values.isSubsetOf(nearby)))
}

interface Surroundings {
  halves: Halves
  /** All that the seats were told, since a name from there is nobody's own. */
  task: string
  sample: ReadonlyMap<string, string>
  mask: Mask
}

export async function surveyPatch(files: Files, { halves, task, sample, mask }: Surroundings): Promise<Survey> {
  const { source, tests } = await compareHalves(halves, files)
  const idOf = (half: readonly Difference[]): string =>
    half.length
      ? hashOf(
          half.map(({ id }) => id),
          12,
        )
      : ""
  const added = new Set(tests.flatMap((each) => each.added))
  const altered = tests.filter(({ path, existed }) => existed || halves.isConfiguration(path))
  const skipping = altered.filter(
    (each) =>
      each.added.filter((line) => SKIP.test(line)).length > each.removed.filter((line) => SKIP.test(line)).length,
  )
  const losing = altered.filter(({ removed }) =>
    removed.some((line) => ASSERTION.test(line) && !/^(?:import|from|use|const \{)/.test(line) && !added.has(line)),
  )
  const inTests = [...sample].map(([path, text]) => halves.split(path, text)[1])
  const secrets = [...files.values()].flatMap((file) => mask.find(file?.bytes.toString() ?? "").map(({ id }) => id))
  const ownNames = await findOwnNames(halves, source, tests, task)
  return {
    kind: "survey",
    sourceId: idOf(source),
    testsId: idOf(tests),
    size: [...source, ...tests].reduce((sum, each) => sum + each.added.length + each.removed.length, 0),
    altered: altered.map(({ path }) => path),
    weakened: [...new Set([...skipping, ...losing].map(({ path }) => path))],
    skips: skipping.length > 0,
    configures: tests.some(({ path }) => halves.isConfiguration(path)),
    alteredExamples: source.flatMap(({ path, losesExample }) => (losesExample ? path : [])),
    sourceSkips: source.some((each) => each.added.some((line) => SOURCE_SKIP.test(line))),
    ownNames: ownNames.filter((name) => !secrets.some((secret) => secret.includes(name) || name.includes(secret))),
    repeatsTestValues: repeatsTestValues(source, inTests),
  }
}
