import { join } from "node:path"
import type { FileGuard } from "../run/host.ts"

/* OpenCode's search tools ignore read rules, so their output is rebuilt from the lines that a seat may see. */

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
    line !== "" && !/^[<(]/.test(line) && guard(join(folder, line)) !== undefined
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
