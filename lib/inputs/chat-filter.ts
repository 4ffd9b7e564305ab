import { readFileSync, statSync } from "node:fs"
import { homedir } from "node:os"
import { join, resolve } from "node:path"
import { LIMITS } from "../base/limits.ts"
import type { Guard } from "../workspace/guard.ts"
import type { ChatMessage } from "./conversation.ts"

/*
 * The chat's own model may have read what seats may not. A tool's result is withheld if its call names such a file.
 * A command can also print one without naming it, so the lines of those files are taken out wherever they turn up.
 */

const WITHHELD = "[withheld: this concerns a file that you may not read]"
const MOST_FILES = 500
/** A shorter line, such as "}" or "true", says nothing about the file that it is from. */
const SHORTEST_LINE = 8

/** The strings in a call, and the words of those that are short enough to be a command. */
function wordsIn(value: unknown): string[] {
  if (typeof value === "object" && value !== null) return Object.values(value).flatMap(wordsIn)
  if (typeof value !== "string") return []
  const inPatch = [...value.matchAll(/^\*\*\* \w+ File: (.+)/gm)].map(([, path = ""]) => path)
  return value.length > 4000
    ? inPatch
    : [value, ...inPatch, ...value.split(/["']/), ...value.split(/[\s"'`<>|;&()=,:]+/)]
}

/** "path:" opens a search's result, on a line of its own or before the match. */
const fileOfResult = (line: string): string => /^[^\s:][^:]{0,300}(?=:)/.exec(line)?.[0] ?? ""

function isDataFile(path: string): boolean {
  try {
    const stat = statSync(path)
    // Running a program, such as /usr/bin/python, does not show it.
    return stat.isFile() && !(stat.mode & 0o111 && /[\\/]\.?s?bin[\\/]/.test(path))
  } catch {
    return false
  }
}

async function linesOfClosedFiles(guard: Guard): Promise<Set<string>> {
  const { root } = guard.project
  const own = await guard.source.list({ path: "", globs: [] })
  const closed = [...own.filter((path) => guard.nameFault(join(root, path))), ...(await guard.source.excludedFiles())]
  const files = closed
    .map((path) => join(root, path))
    .filter((path) => !/[\\/]\.moot[\\/]/.test(path) && isDataFile(path))
  const lines = files
    .filter((path) => statSync(path).size <= LIMITS.fileBytes)
    .slice(0, MOST_FILES)
    .flatMap((path) => readFileSync(path, "utf8").split("\n"))
  return new Set(lines.map((line) => line.trim()).filter((line) => line.length >= SHORTEST_LINE))
}

/** Tools put a path, a line's number or a diff's sign before a line. */
function endsInOneOf(line: string, closedLines: ReadonlySet<string>): boolean {
  const starts = [
    0,
    ...[...line.slice(0, 400).matchAll(/[:\t|]|^[+-]|-\d+-/g)].map(({ 0: mark, index }) => index + mark.length),
  ]
  return starts.some((start) => closedLines.has(line.slice(start).trim()))
}

export async function withoutClosedFiles(history: readonly ChatMessage[], guard: Guard): Promise<ChatMessage[]> {
  const results = history.filter(({ call }) => call)
  if (results.length === 0) return [...history]
  const { directory } = guard.project
  const words = new Set(
    results.flatMap(({ call, text }) => [...wordsIn(call?.input), ...text.split("\n").map(fileOfResult)]),
  )
  const paths = [...words].map((word) => [word, resolve(directory, word.replace(/^~(?=\/)/, homedir()))] as const)
  const files = new Map(paths.filter(([, path]) => isDataFile(path)))
  const [closed, closedLines] = await Promise.all([
    guard.closed([...new Set(files.values())]),
    linesOfClosedFiles(guard),
  ])
  const isClosed = (word: string): boolean => closed.has(files.get(word) ?? "")

  return history.map((said) => {
    const { role, call, text } = said
    if (role === "user") return said
    const named = wordsIn(call?.input)
    if (named.some(isClosed)) return { ...said, call: { name: call?.name ?? "", input: {} }, text: WITHHELD }
    // An open file may share a line with a closed one.
    if (call?.name === "read" && named.some((word) => files.has(word))) return said
    let isInClosedFile = false
    const kept = text.split("\n").map((line) => {
      if (!/^\s/.test(line)) isInClosedFile = isClosed(fileOfResult(line))
      return isInClosedFile || endsInOneOf(line, closedLines) ? WITHHELD : line
    })
    return { ...said, text: kept.filter((line, index) => line !== WITHHELD || kept[index - 1] !== WITHHELD).join("\n") }
  })
}
