import { readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import { LIMITS } from "../../base/limits.ts"
import { pathsIn, tryGit } from "../git.ts"
import { looksLikePassword } from "./looks.ts"
import type { Mask } from "./mask.ts"

const WORD = /[^\s"'`,;=:()[\]{}<>\\]{8,200}/g
const MOST_WORDS = 300
const MOST_FILES = 50

/**
 * A program prints a credential without the name that gives it away. So the words of its output that could be one are
 * looked up among the files in `folder`, and the mask learns the credentials of each file that has any.
 */
export async function learnPrintedCredentials(output: string, folder: string, mask: Mask): Promise<void> {
  const words = [...new Set(output.match(WORD)).values().filter(looksLikePassword).take(MOST_WORDS)]
  const search = ["grep", "--no-index", "-I", "-l", "-z", "--fixed-strings", "-f", "-"]
  const found = words.length ? await tryGit(folder, search, { stdin: words.join("\n"), okCodes: [1] }) : ""
  for (const path of pathsIn(found ?? "")
    .slice(0, MOST_FILES)
    .map((place) => join(folder, place)))
    if (statSync(path).size <= LIMITS.reviewFileBytes) mask.apply(readFileSync(path, "utf8"))
  mask.rememberMasked()
}
