import { existsSync } from "node:fs"
import { join } from "node:path"
import { Refusal } from "../../../base/refusal.ts"
import { instructionsAt, type ReviewedChange } from "../../../inputs/instructions.ts"
import { readText } from "../../../workspace/file-text.ts"
import type { Guard } from "../../../workspace/guard.ts"
import { foldersAbove } from "../../../workspace/paths.ts"
import type { ReviewSettings } from "../settings.ts"
import { matchLikeGitignore } from "./patterns.ts"

/* The house rules that hold for a change's files. */

const DEFAULT_RULES = "REVIEW.md"

/** A bare name is looked for in every folder above a changed file, and holds for that folder. */
export async function readRules(
  guard: Guard,
  setting: ReviewSettings["rules"],
  paths: readonly string[],
  change: ReviewedChange,
): Promise<string> {
  const entries = [setting ?? []]
    .flat()
    .map((entry) => (typeof entry === "string" ? { file: entry, paths: undefined } : entry))
  const folders = foldersAbove(paths)
  const texts = new Map<string, string>()
  for (const { file, paths: scope } of entries) {
    if (scope && !paths.some(matchLikeGitignore(scope))) continue
    const isBare = !scope && !file.includes("/")
    const places = isBare ? folders.map((folder) => folder + file) : [file.replace(/^\.\//, "")]
    const found = await instructionsAt(guard, places, change)
    // Rules that are there but cannot be read must not be passed over, and reading them again gives the reason.
    const unread = change.at ? [] : places.filter((place) => !found.has(place) && !change.touched.has(place))
    for (const path of unread.map((place) => join(guard.project.root, place)))
      if (existsSync(path)) readText(guard, path)
    const isNew = change.at || places.some((place) => change.touched.has(place))
    if (found.size === 0 && file !== DEFAULT_RULES && !isNew)
      throw new Refusal(`review.rules names ${file}, which is not a text file of this project that seats may read.`)
    for (const [place, text] of found) {
      const folder = isBare && place.slice(0, -file.length)
      texts.set(place, `(For ${scope?.join(", ") || folder || "every file"})\n${text}`)
    }
  }
  return [...texts.values()].join("\n\n")
}
