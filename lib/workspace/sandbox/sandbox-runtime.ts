import { cpSync, lstatSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { homedir, tmpdir } from "node:os"
import { delimiter, dirname, join, relative } from "node:path"
import { SandboxManager } from "@anthropic-ai/sandbox-runtime"
import { copyFolder } from "../copy/folders.ts"
import { realPath, within } from "../paths.ts"
import type { Backend } from "./backend.ts"

/*
 * The sandbox on macOS. The system cannot show a copy at the project's own path, so the copy gets its own dependencies,
 * and the project is closed: whatever still points there fails aloud, where it would otherwise run the user's files.
 */

/** The library allows reading by default. These hold the files of people, and of other programs. */
const PRIVATE = ["/Users", "/Volumes", "/home", "/root", "/tmp", "/var/tmp"]
const LIBRARY = dirname(dirname(Bun.resolveSync("@anthropic-ai/sandbox-runtime", import.meta.dir)))
const NAMING_PROJECT = ["bin/*", "lib/*/site-packages/*.{pth,egg-link}", "lib/*/site-packages/__editable__*.py"]

/** An editable install, and every script of the environment, names the project by its whole path. */
function moveEnvironment(folder: string, from: string, to: string): void {
  const paths = NAMING_PROJECT.flatMap((glob) => [...new Bun.Glob(glob).scanSync({ cwd: folder, absolute: true })])
  for (const path of paths) {
    const bytes = lstatSync(path).isFile() ? readFileSync(path) : null
    if (bytes?.includes(from) && !bytes.includes(0)) writeFileSync(path, bytes.toString().replaceAll(from, to))
  }
}

export const sandboxRuntime: Backend = async ({ root, base, dependencies, shown, closed, env }, own) => {
  const [files = "", temporary = "", home = ""] = ["files", "tmp", "home"].map((name) => join(own, name))
  for (const folder of [temporary, home]) mkdirSync(folder)
  await copyFolder(base, files)
  const isInProject = (path: string): boolean => within(root, path) !== null
  const inCopy = (path: string): string => (isInProject(path) ? join(files, relative(root, path)) : path)
  for (const { place, source, kind } of dependencies) {
    if (kind !== "build") await copyFolder(source, join(files, place))
    if (kind === "python") moveEnvironment(join(files, place), root, files)
  }
  for (const path of shown.filter(isInProject)) cpSync(path, inCopy(path), { recursive: true, verbatimSymlinks: true })
  const closedPaths = closed.map(({ path }) => path)
  for (const path of closedPaths.filter(isInProject)) rmSync(inCopy(path), { recursive: true, force: true })

  const denied = [...PRIVATE, tmpdir(), env.HOME ?? homedir(), root, dirname(dirname(own))].map(realPath)
  const rules = {
    // With no proxy started, no address at all can be reached.
    network: { allowedDomains: [], deniedDomains: [], allowUnixSockets: [temporary] },
    filesystem: {
      denyRead: [...denied, ...closedPaths.filter((path) => !isInProject(path))],
      allowRead: [files, temporary, home, LIBRARY, ...shown.filter((path) => !isInProject(path))],
      allowWrite: [files, temporary, home],
      denyWrite: ["/tmp/claude", "/private/tmp/claude"],
    },
  }
  const path = (env.PATH ?? "").split(delimiter).map(inCopy).join(delimiter)
  return {
    isOverlay: false,
    async wrap(script) {
      // The library names a temporary folder that all its users share.
      const wrapped = await SandboxManager.wrapWithSandbox(`export TMPDIR=$MOOT_TMPDIR; ${script}`, "bash", rules)
      const ownEnv = { ...env, PATH: path, HOME: home, MOOT_TMPDIR: temporary }
      return { command: ["bash", "-c", wrapped], cwd: files, env: ownEnv }
    },
  }
}
