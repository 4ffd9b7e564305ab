import { dirname } from "node:path"
import { LIMITS } from "../../base/limits.ts"
import { quoteForShell } from "../../base/text.ts"
import { pathsIn } from "../git.ts"
import { within } from "../paths.ts"
import type { FileContent } from "../sources/edited-files.ts"
import type { Copy } from "./copy.ts"

/* Moves files into and out of a copy. That too happens inside the sandbox, so no link that a seat made leads anywhere. */

/** What tools leave behind, wherever they are run. */
const BY_PRODUCTS = [
  ".git",
  "node_modules",
  "__pycache__",
  ".pytest_cache",
  ".mypy_cache",
  ".ruff_cache",
  ".hypothesis",
]

const UNLOCK = "-type d ! -perm -u+rwx -exec chmod u+rwx {} \\;"
/** A file is listed once, twice if it is plain and within the limit, and three times if it is also executable. */
const LIST_ALL = `! -type d -print0 -type f -size -${LIMITS.reviewFileBytes + 1}c -print0 -perm -u+x -print0`

export interface ListedFile {
  /** It is neither a link nor too large. */
  isUsable: boolean
  isExecutable: boolean
  /** A command may have changed it. */
  isTouched: boolean
}

function listMountedPlaces({ layout: { root, dependencies, shown } }: Copy): string[] {
  return [...dependencies.map(({ place }) => place), ...shown.flatMap((path) => within(root, path) ?? [])]
}

/** Whether a path is among the project's own files, unlike a dependency or a cache. */
export function isOwnPlace(copy: Copy, place: string): boolean {
  const isMounted = listMountedPlaces(copy).some((folder) => `${place}/`.startsWith(`${folder}/`))
  return !isMounted && !place.split("/").some((name) => BY_PRODUCTS.includes(name))
}

export async function listCopy(copy: Copy): Promise<Map<string, ListedFile>> {
  const pruned = [
    ...BY_PRODUCTS.map((name) => `-name ${name}`),
    ...listMountedPlaces(copy).map((place) => `-path ${quoteForShell(`./${place.replace(/[*?[\\]/g, "\\$&")}`)}`),
  ]
  const find = `find . \\( ${pruned.join(" -o ")} \\) -prune -o`
  const mark = `mark=$(mktemp) && touch -d ${copy.openedAt.toISOString()} "$mark"`
  const script = `${mark} && ${find} ${UNLOCK} -o ${LIST_ALL} && printf '/\\0' && ${find} -cnewer "$mark" -print0`
  const { stdout, errors } = await copy.exchange(script)
  // A folder that cannot be entered would pass for one that was deleted.
  if (errors) throw new Error(`The copy's files could not be listed: ${errors}`)
  const paths = pathsIn(stdout.toString())
  const changed = new Set(paths.splice(paths.indexOf("/")))
  // A folder's files keep their times when it is renamed. An overlay cannot rename one, and copies it instead.
  const isTouched = (path: string): boolean =>
    changed.has(path) || (!copy.isOverlay && dirname(path) !== "." && isTouched(dirname(path)))
  const listed = Map.groupBy(paths, (path) => path).entries()
  return new Map(
    listed.map(([path, { length }]) => [
      path.slice(2),
      { isUsable: length > 1, isExecutable: length > 2, isTouched: isTouched(path) },
    ]),
  )
}

const asInput = (places: readonly string[]): string => places.map((place) => `./${place}\0`).join("")

/** A file that cannot be read is missing from the result. */
export async function readFromCopy(copy: Copy, places: readonly string[]): Promise<Map<string, Buffer>> {
  if (places.length === 0) return new Map()
  const { stdout } = await copy.exchange("tar -cf - --null --no-recursion -T -", asInput(places))
  const read = new Map<string, Buffer>()
  for (const [name, file] of await new Bun.Archive(stdout).files())
    read.set(name.replace(/^\.\//, ""), Buffer.from(await file.bytes()))
  // An archive has the bytes of hard links only once.
  const missing = read.size ? places.filter((place) => !read.has(place)) : []
  return missing.length < places.length ? new Map([...read, ...(await readFromCopy(copy, missing))]) : read
}

/** The sizes that these files have, in no order. */
export async function measureInCopy(copy: Copy, places: readonly string[]): Promise<Set<number>> {
  const { stdout } = await copy.exchange(`xargs -0 sh -c 'find "$@" -type f -exec wc -c {} +' sh`, asInput(places))
  return new Set(
    stdout
      .toString()
      .match(/\d+(?= \.\/)/g)
      ?.map(Number),
  )
}

function scriptToWrite(place: string, { isExecutable }: FileContent, source: string): string {
  const [path, folder] = [place, dirname(place)].map((each) => quoteForShell(`./${each}`))
  return [
    `[ -d ${folder} ] || mkdir -p ${folder}`,
    `if [ -L ${path} ] || [ -d ${path} ]; then rm -rf ${path}; elif [ -e ${path} -a ! -w ${path} ]; then chmod u+w ${path}; fi`,
    `cat ${source} > ${path}`,
    ...(isExecutable === undefined ? [] : [`chmod ${isExecutable ? "+x" : "a-x"} ${path}`]),
  ].join("\n")
}

/** Null deletes a file. */
export async function writeToCopy(copy: Copy, files: ReadonlyMap<string, FileContent | null>): Promise<void> {
  if (files.size === 0) return
  const deleted = [...files].flatMap(([place, file]) => (file ? [] : quoteForShell(`./${place}`)))
  const written = [...files].flatMap(([place, file]) => (file ? [{ place, file }] : []))
  const script = [
    ...deleted.map((path) => `[ -d ${path} ] || rm -f ${path}; rmdir -p "$(dirname ${path})" 2>/dev/null`),
    ...written.map(({ place, file }, index) => scriptToWrite(place, file, `"$from/${index}"`)),
  ].join("\n")
  const archive = new Bun.Archive({
    ...Object.fromEntries(written.map(({ file }, index) => [index, file.bytes])),
    script,
  })
  const unpack = 'from=$(mktemp -d) && tar -xmf - --no-same-owner -C "$from" && . "$from/script"; rm -rf "$from"'
  const { errors } = await copy.exchange(unpack, await archive.bytes())
  if (errors) throw new Error(`The copy's files could not be written: ${errors}`)
}
