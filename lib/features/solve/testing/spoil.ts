import { basename } from "node:path"
import { isText } from "../../../workspace/sources/edited-files.ts"
import type { Files } from "../files/original.ts"
import type { SolveInput } from "../schema.ts"
import type { Halves } from "./halves.ts"

/*
 * Source code can switch the tests off in more ways than a list could name: an early exit, a patched `assert`. So the
 * tests are also run with some expected values made wrong. A candidate that passes those has shown nothing.
 */

const MOST_FILES = 100
const LINES_IN_A_FILE = 3
const CODE = /\.(?:[cm]?[jt]sx?|py|rs|go|rb|php|java|kt|cs|swift|exs|c|cc|cpp|lua|pl|t|sh|bash|bats)$/

export const ASSERTION =
  /assert|expect|\bshould|\brequire\.[A-Z]|\bwant\b|\b(?:equal|eq|check)\w*\(|^\s*(?:if )?(?:test|\[\[?) /i
const LITERAL = String.raw`-?\d+(?:\.\d+)?|"[^"\\]*"|'[^'\\]*'`
const QUOTED = `"[^"]*"|'[^']*'`
const PLAIN = String.raw`${QUOTED}|[^()[\]{}"']`
const nested = (inner: string): string => String.raw`[([{](?:${inner})*[)\]}]`
const ARGUMENT = String.raw`(?:${QUOTED}|[^,()[\]{}"']|${nested(`${PLAIN}|${nested(PLAIN)}`)})+?`
/** A value that a line says something must equal. A message, which may follow it, is none. */
const EXPECTED = new RegExp(
  String.raw`((?:[^!=<>]={2,3}|-eq|["}] =|\.(?:to(?:Be|Equal|StrictEqual)|to\.equal)\(|(?:[eE]quals?|_eq!)\((?:${ARGUMENT},)??) ?)(${LITERAL})(?=\s*(?:[,)\];]|$|\|\|))`,
)
/** A wrong value would keep such a line true. */
const NEGATED = /not|Not|\bor\b|^\s*if\b|!\s*[[(]/
const OPPOSITES: [RegExp, string][] = [
  [/(?<!\.not)\.(to(?:Be|Equal|StrictEqual|MatchObject)\()/, ".not.$1"],
  [/\bassert\.(?:strictEqual|equal|deepEqual|deepStrictEqual)\(/, "assert.notDeepStrictEqual("],
  [/\b(assert|assert\.|require\.)Equal\(/, "$1NotEqual("],
  [/\bassert_eq!/, "assert_ne!"],
  [/ !=(=?) /, " ==$1 "],
  [/ ==(=?) /, " !=$1 "],
]

function changeExpected(line: string): string {
  if (NEGATED.test(line.replace(new RegExp(QUOTED, "g"), ""))) return line
  // The old value goes whole, since it may be a credential that the mask would no longer know.
  return line.replace(
    EXPECTED,
    (_, before: string, value: string) =>
      before + (/^["']/.test(value) ? `${value[0]}spoilt${value[0]}` : value.includes(".") ? "7919.5" : "113"),
  )
}

function invert(line: string): string {
  const [pattern, opposite] = OPPOSITES.find(([each]) => each.test(line)) ?? []
  return pattern ? line.replace(pattern, opposite ?? "") : line
}

function spoilLines(text: string, spoil: (line: string) => string): string {
  let left = LINES_IN_A_FILE
  const lines = text.split("\n").map((line) => {
    const spoilt = left > 0 && line.length < 500 && ASSERTION.test(line) ? spoil(line) : line
    if (spoilt !== line) left--
    return spoilt
  })
  return lines.join("\n")
}

/** A wrong value also catches an assertion that was patched away, so the opposite is only for tests that spell out none. */
export function spoilText(text: string): string {
  const changed = spoilLines(text, changeExpected)
  return changed === text ? spoilLines(text, invert) : changed
}

/** Some of the project's own test code, by path: first what the command or its output names. */
export async function sampleTests(halves: Halves, { command, baseline }: SolveInput): Promise<Map<string, string>> {
  const said = `${command} ${baseline.output}`
  const paths = [...halves.original.entries.keys()].filter(
    (path) => CODE.test(path) && halves.mayHoldTests(path) && !halves.isConfiguration(path),
  )
  const { named = [], others = [] } = Object.groupBy(paths, (path) =>
    said.includes(basename(path)) ? "named" : "others",
  )
  const read = await halves.original.read([...named, ...others].slice(0, MOST_FILES))
  return new Map([...read].flatMap(([path, bytes]) => (isText(bytes) ? [[path, bytes.toString()]] : [])))
}

export function spoilTests(halves: Halves, sample: ReadonlyMap<string, string>): Files {
  const spoilt: Files = new Map()
  for (const [path, text] of sample) {
    const changed = halves.replaceTests(path, text, spoilText(halves.split(path, text)[1]))
    if (changed !== text) spoilt.set(path, { bytes: Buffer.from(changed) })
  }
  return spoilt
}
