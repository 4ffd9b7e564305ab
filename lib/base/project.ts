import { existsSync, realpathSync } from "node:fs"
import { dirname, join } from "node:path"

export interface Project {
  /** The top of the git work tree, or `directory` outside git. */
  root: string
  /** The folder that OpenCode or the shell runs in. Relative paths start here. */
  directory: string
  /** From `root` down to `directory`. */
  folders: string[]
}

/** In a linked worktree or a submodule, .git is a file. */
export function isRepository(folder: string): boolean {
  return existsSync(join(folder, ".git"))
}

export function projectAt(folder: string): Project {
  const directory = realpathSync.native(folder)
  const folders: string[] = []
  for (let current = directory; current !== folders[0]; current = dirname(current)) {
    folders.unshift(current)
    if (isRepository(current)) return { root: current, directory, folders }
  }
  return { root: directory, directory, folders: [directory] }
}
