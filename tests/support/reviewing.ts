import { inProcess } from "./in-process.ts"
import { commitAll, git, scratch, write } from "./scratch.ts"
import { finding } from "./scripts.ts"

export const TWO = ["scripted/alpha", "scripted/beta"]
export const THREE = [...TWO, "scripted/gamma"]

export function commit(root, files, message = "commit") {
  write(root, files)
  git(root, "add", "-A")
  git(root, "commit", "-qm", message)
}

/** Reviewers report each added line that calls `eval`, and checkers look whether it is still in the project. */
export async function seesEval(call) {
  if (call.phase === "check") {
    const quote = /<claim>.*?(\S*eval\(\w+\))/s.exec(call.prompt)[1]
    const found = await call.reader.call("moot_grep", { pattern: RegExp.escape(quote) })
    return `EVIDENCE: a.js:1\nCHECK: ${found.includes(quote) ? "confirmed" : "refuted"}`
  }
  const added = call.prompt
    .split("\n+++ b/")
    .slice(1)
    .flatMap((patch) =>
      [...patch.matchAll(/^(\d+) \+.*?(eval\((\w+)\))/gm)].map(([, line, quote, name]) =>
        finding({ title: `It runs ${name} as code`, file: patch.split("\n")[0], line, quote }),
      ),
    )
  return added.join("\n") || "NONE FOUND"
}

/** A repository with one commit. `review` writes files, reviews, and leaves only that review's calls in `calls`. */
export function reviewedProject({
  files = {},
  script = seesEval,
  settings = {},
  root = commitAll(scratch(files)),
  ...rest
} = {}) {
  const t = inProcess({ script, settings: { models: TWO, ...settings }, root, ...rest })
  t.git = (...args) => git(root, ...args)
  t.commit = (...args) => commit(root, ...args)
  t.review = (edits = {}, flags = "") => {
    write(root, edits)
    t.calls.length = 0
    return t.json(`review ${flags}`)
  }
  t.phases = () => t.calls.map(({ phase }) => phase)
  return t
}

/** A clone, and a teammate's repository that is its origin. */
export function clonedProject({ files = { "README.md": "Hello\n" }, flags = [], ...options } = {}) {
  const origin = commitAll(scratch(files))
  git(origin, "config", "receive.denyCurrentBranch", "updateInstead")
  git(origin, "config", "uploadpack.allowFilter", "true")
  git(origin, "config", "uploadpack.allowAnySHA1InWant", "true")
  const root = scratch()
  git(root, "clone", "-q", ...flags, `file://${origin}`, ".")
  return Object.assign(reviewedProject({ root, ...options }), { origin })
}
