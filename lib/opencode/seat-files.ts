import { existsSync } from "node:fs"
import { dirname, join, resolve } from "node:path"
import type { FileGuard } from "../run/host.ts"
import { within } from "../workspace/paths.ts"

/* OpenCode's rules leave gaps: its tools follow links, and its searches ignore read rules. These checks close them. */

const INSTRUCTION_FILES = ["AGENTS.md", "CLAUDE.md", "CONTEXT.md"]

/** Why a seat's tool may not be pointed at `target`, or undefined. */
export function targetFault(target: string, directory: string, guard: FileGuard): string | undefined {
  const path = resolve(directory, target)
  // For a path that is missing, hosts expand `~`, try other spellings and suggest names, all past the guard.
  const fault = guard(target) ?? (existsSync(path) ? undefined : "there is no such file")
  if (fault) return fault
  // Reading in a subfolder also loads that folder's instructions, which may be a link to anything.
  for (let folder = path; within(directory, folder); folder = dirname(folder)) {
    const loaded = INSTRUCTION_FILES.map((name) => join(folder, name)).find((file) => existsSync(file) && guard(file))
    if (loaded) return `OpenCode would also load ${loaded}, which is refused`
  }
  return undefined
}

const NOTHING = "No files found"

function grepOutput(output: string, guard: FileGuard): string {
  const kept: string[] = []
  let allowed = false
  for (const line of output.split("\n")) {
    if (/^ {2}Line \d+:/.test(line)) {
      if (allowed) kept.push(line)
    } else if (line.endsWith(":")) {
      allowed = !guard(line.slice(0, -1))
      if (allowed) kept.push(line)
    }
  }
  // The host's own count would tell whether a pattern occurs in a hidden file.
  return kept.join("\n") || NOTHING
}

function globOutput(output: string, guard: FileGuard): string {
  return (
    output
      .split("\n")
      .filter((line) => line && !guard(line))
      .join("\n") || NOTHING
  )
}

function folderListing(output: string, folder: string, guard: FileGuard): string {
  const isHidden = (line: string): boolean =>
    line !== "" &&
    !/^(?:<\w+>|<\/|\(\d|\(Showing|Read directory |\[Output )/.test(line) &&
    guard(join(folder, line)) !== undefined
  return output
    .split("\n")
    .filter((line) => !isHidden(line))
    .join("\n")
}

export interface Listing {
  tool: string
  output: string
  /** Set where `read` was given a folder. */
  folder: string | null
}

export function withoutHiddenFiles({ tool, output, folder }: Listing, guard: FileGuard): string {
  if (tool === "grep") {
    const shown = grepOutput(output, guard)
    const full = shown.split("\n").length >= 100 && /truncated/i.test(output.slice(-300))
    return full ? `${shown}\n(There are more matches. Narrow the path or the pattern.)` : shown
  }
  if (tool === "glob") return globOutput(output, guard)
  return folder === null ? output : folderListing(output, folder, guard)
}
