import { existsSync } from "node:fs"
import { join, resolve } from "node:path"
import type { Project } from "../../base/project.ts"
import { Refusal } from "../../base/refusal.ts"
import type { Context, Reply } from "../../commands/command.ts"
import { commitOf, tryGit } from "../../workspace/git.ts"
import { within } from "../../workspace/paths.ts"
import type { ReviewCall } from "./index.ts"
import { reviewOnce } from "./once.ts"

/** "HEAD~2", "main..topic" or a commit's id. */
const LIKE_REVISION = /^HEAD\b|\w[~^]\d*$|\w\.\.+\w|^[0-9a-f]{7,40}$/
/** "src/" or "src/a.ts". */
const LIKE_PATH = /\/$|\/.*\.\w{1,5}$/
const MOST_WORDS = 1000

/** On disk, or in the last commit, since a deleted file can be reviewed too. */
async function isPath({ root, directory }: Project, word: string): Promise<boolean> {
  const place = within(root, resolve(directory, word))
  if (place === null) return false
  return existsSync(join(root, place)) || (await tryGit(root, ["cat-file", "-e", `HEAD:${place}`])) !== null
}

async function arePaths(project: Project, words: readonly string[]): Promise<boolean> {
  for (const word of words) if (!(await isPath(project, word))) return false
  return words.length <= MOST_WORDS
}

/** A text that is nothing but paths, or one revision, says what to review. Any other says what to pay attention to. */
async function readTextAsTarget(call: ReviewCall, project: Project): Promise<ReviewCall> {
  const text = call.prompt?.trim()
  if (!text) return call
  const words = (await isPath(project, text)) ? [text] : text.split(/\s+/).map((word) => word.replace(/^@(?=.)/, ""))
  const isOneWord = !/\s/.test(text)
  const ends = text.split(/\.{2,3}/)
  const commits =
    isOneWord && ends.length <= 2 ? await Promise.all(ends.map((end) => commitOf(project.root, end || "HEAD"))) : []
  const isRevision = commits.length > 0 && commits.every(Boolean) && /[^.]/.test(text)
  if (await arePaths(project, words)) {
    if (isRevision) throw new Refusal(`"${text}" is both a path and a revision. Say which, with --path or --commit.`)
    return { ...call, prompt: undefined, paths: [...(call.paths ?? []), ...words] }
  }
  if (isRevision && (call.commit || call.range)) throw new Refusal(`Give "${text}" or the flag, not both.`)
  if (isRevision) return { ...call, prompt: undefined, [ends.length === 2 ? "range" : "commit"]: text }
  if (isOneWord && (LIKE_REVISION.test(text) || LIKE_PATH.test(text)))
    throw new Refusal(`"${text}" is neither a path nor a revision of this repository.`)
  return call
}

export async function startReview(given: ReviewCall, context: Context): Promise<Reply> {
  const call = await readTextAsTarget(given, context.project)
  if (call.post && (!call.pr || call.base || call.paths?.length || context.runFlags?.background))
    throw new Refusal(
      "--post posts the review of a whole request. It needs --pr, and takes no --base, --path or --background.",
    )
  // Paths that say what to review are not attachments too.
  const attached = call === given ? context.attached : context.attached?.filter((wanted) => "bytes" in wanted)
  const own = { ...context, attached }
  return call.fix ? (await import("./fix.ts")).reviewAndFix(call, own) : reviewOnce(call, own)
}
