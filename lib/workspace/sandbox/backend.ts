import type { Env } from "../../base/process.ts"
import type { Dependency } from "../copy/dependencies.ts"

/** One state of the project, and all else that a command may see. */
export interface Layout {
  /** The project's own path. */
  root: string
  /** The folder that holds the state's files. No command changes it. */
  base: string
  dependencies: Dependency[]
  /** The user's own, without which Go takes half a minute to start. */
  goCache?: string | undefined
  /** To be shown read-only, each where it is. */
  shown: string[]
  /** Inside those and the dependencies, what must not be seen. `path` is where a command would look for it. */
  closed: { path: string; isFolder: boolean }[]
  env: Record<string, string>
}

/** One private copy. */
export interface Box {
  isOverlay: boolean
  /** How to start `script` in it. */
  wrap(script: string): Promise<{ command: string[]; cwd: string; env: Env }>
}

/** Makes a copy in the empty folder `own`. */
export type Backend = (layout: Layout, own: string) => Promise<Box>
