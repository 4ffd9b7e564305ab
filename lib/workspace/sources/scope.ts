/** Where to look: a file or a folder, and globs from there. */
export interface Scope {
  path: string
  globs: readonly string[]
  signal?: AbortSignal | undefined
}

const WILDCARD = /[*?[]/

/** Those of `files` that git would list for a scope. */
export function inScope(files: readonly string[], { path, globs }: Scope): string[] {
  // A glob that is a plain path may name a folder.
  const withFolders = globs.flatMap((glob) => (WILDCARD.test(glob) ? glob : [glob, `${glob.replace(/\/$/, "")}/**`]))
  const patterns = withFolders.map((glob) => new Bun.Glob(glob))
  const prefix = path && `${path}/`
  const matches = (file: string): boolean =>
    patterns.length === 0 || patterns.some((pattern) => pattern.match(file.slice(prefix.length)))
  return files.filter((file) => file === path || (file.startsWith(prefix) && matches(file)))
}

/** The same scope, for git. */
export function pathspecsOf(path: string, globs: readonly string[]): string[] {
  const folder = path && `${path.replace(/[*?[\\]/g, "\\$&")}/`
  return globs.length ? globs.map((glob) => `:(glob)${folder}${glob}`) : [`:(literal)${path || "."}`]
}
