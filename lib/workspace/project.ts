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

export function projectAt(folder: string): Project {
  const directory = realpathSync.native(folder)
  const folders: string[] = []
  for (let current = directory; current !== folders[0]; current = dirname(current)) {
    folders.unshift(current)
    // In a linked worktree or a submodule, .git is a file.
    if (existsSync(join(current, ".git"))) return { root: current, directory, folders }
  }
  return { root: directory, directory, folders: [directory] }
}
