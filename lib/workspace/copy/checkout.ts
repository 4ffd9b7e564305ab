import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { memoised } from "../../base/memoised.ts"
import { readOutput } from "../../base/process.ts"
import { isRepository } from "../../base/project.ts"
import { TemporaryFolder } from "../../base/temporary-folder.ts"
import { findGitPath, git, pathsIn } from "../git.ts"
import type { Guard } from "../guard.ts"
import { holdsPrivateKey } from "../mask/private-keys.ts"
import { listFolder, realPath } from "../paths.ts"
import { MAY_HOLD_KEY } from "../sources/grep.ts"
import { findMissingObjects } from "../sources/partial-clone.ts"

/* Writes one state of the project into a folder, with only the files that seats may read. */

/** "100644 blob <id>\t<path>". A submodule is a "commit". */
const TREE_ENTRY = /^\d+ (blob|commit) (\w+)\t(.+)$/s
const THROUGH_TAR = 'tar -cf - --null --no-recursion -T - | tar -xmf - --no-same-owner -C "$1"'
/** Without the user's settings no filter runs, which could decrypt a file or fetch one. */
const OWN_GIT = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" }
const NOBODY = ["user.name=moot", "user.email=moot@localhost"]

const isOpen = (guard: Guard, place: string): boolean => !guard.nameFault(join(guard.project.root, place))

async function copyFromDisk(guard: Guard, path: string, folder: string, signal: AbortSignal): Promise<void> {
  const { root } = guard.project
  // Git still lists a tracked file that is deleted, or whose folder has become a link to somewhere else.
  const namesIn = memoised((parent: string) => new Set(realPath(parent) === parent ? listFolder(parent) : []))
  const isThere = (file: string): boolean => namesIn(dirname(file)).has(file)
  const listed = await guard.source.list({ path, globs: [], signal })
  const places = listed.filter((place) => isThere(join(root, place)) && isOpen(guard, place))
  const stdin = places.map((place) => `./${place}\0`).join("")
  await readOutput(["bash", "-o", "pipefail", "-c", THROUGH_TAR, "bash", folder], { cwd: root, stdin, signal })
}

async function copyFromGit(guard: Guard, tree: string, folder: string, signal: AbortSignal): Promise<string[]> {
  const { root } = guard.project
  const entries = pathsIn(await git(root, ["ls-tree", "-r", "-z", "--end-of-options", tree])).flatMap((line) => {
    const [, type, id = "", place = ""] = TREE_ENTRY.exec(line) ?? []
    return isOpen(guard, place) ? [{ line, type, id, place }] : []
  })
  await (await findMissingObjects(root, ["--no-walk", tree])).fetch(entries.map(({ id }) => id))

  using index = new TemporaryFolder()
  const objects = await findGitPath(root, "objects")
  const env = { ...OWN_GIT, GIT_INDEX_FILE: join(index.path, "index"), GIT_OBJECT_DIRECTORY: objects }
  const stdin = entries.map(({ line }) => `${line}\0`).join("")
  await git(folder, ["update-index", "-z", "--index-info"], { env, stdin, signal })
  await git(folder, ["checkout-index", "--all"], { env, signal, config: ["checkout.workers=0"] })
  return entries.filter(({ type }) => type === "commit").map(({ place }) => place)
}

async function removePrivateKeys(folder: string, signal: AbortSignal): Promise<void> {
  const found = await git(folder, [...MAY_HOLD_KEY, "--no-index"], { env: OWN_GIT, okCodes: [1], signal })
  for (const path of pathsIn(found).map((place) => join(folder, place)))
    if (holdsPrivateKey(readFileSync(path, "latin1"))) rmSync(path)
}

/** Without `tree` it is the work tree. The folder gets an empty repository, for tools that ask git and fail without one. */
export async function checkOut(
  guard: Guard,
  tree: string | undefined,
  folder: string,
  signal: AbortSignal,
): Promise<void> {
  mkdirSync(folder)
  const format = tree?.length === 64 ? "sha256" : "sha1"
  await git(folder, ["init", "--quiet", "--template=", `--object-format=${format}`], { env: OWN_GIT })
  await git(folder, ["commit", "--quiet", "--allow-empty", "-m", "A copy, with no history"], {
    env: OWN_GIT,
    config: NOBODY,
  })
  // Git stores no submodule's files, so they count as installed dependencies.
  const onDisk = tree ? await copyFromGit(guard, tree, folder, signal) : [""]
  for (const path of onDisk.filter((each) => !each || isRepository(join(guard.project.root, each))))
    await copyFromDisk(guard, path, folder, signal)
  await removePrivateKeys(folder, signal)
}

/** Commits the files, so that `git diff` shows a seat its changes, and `git clean` leaves the project alone. */
export async function trackFiles(folder: string, mounted: readonly string[], signal: AbortSignal): Promise<void> {
  mkdirSync(join(folder, ".git/info"), { recursive: true })
  writeFileSync(join(folder, ".git/info/exclude"), mounted.map((place) => `/${place}\n`).join(""))
  // Under this threshold each file would get an object file of its own. Over it they share one pack.
  const options = {
    env: OWN_GIT,
    signal,
    config: [
      ...NOBODY,
      "core.bigFileThreshold=1",
      "core.compression=0",
      "core.safecrlf=false",
      "gc.auto=0",
      "maintenance.auto=false",
    ],
  }
  await git(folder, ["add", "--force", "--all"], options)
  await git(folder, ["commit", "--quiet", "--amend", "--allow-empty", "--no-edit", "--no-status"], options)
}
