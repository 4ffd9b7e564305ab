import { existsSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { failing, inProcess } from "./in-process.ts"
import { commitAll, git, scratch, write } from "./scratch.ts"
import { finding } from "./scripts.ts"

/*
 * A random walk through everyday git. After each step a review that may use its memory is compared with `--full`.
 * Every line of the project is unique. `call(f)` is a major fault and `hint(f)` a minor one while no file defines f,
 * and `eval` is a fault by itself.
 */

const MODELS = ["scripted/alpha", "scripted/beta", "scripted/gamma"]
const NAMES = ["parse", "render", "store", "fetch"]

function randomFrom(seed) {
  let draws = 0
  const below = (count) => Number(Bun.hash(`${seed} ${draws++}`) % BigInt(count))
  return { below, pick: (items) => items[below(items.length)] }
}

function faultsIn(lines) {
  const defined = new Set(lines.flatMap((line) => /^export function (\w+)/.exec(line)?.[1] ?? []))
  const isBroken = (line) => {
    const used = /(?:call|hint)\((\w+)\)/.exec(line)?.[1]
    return used ? !defined.has(used) : line.includes("eval(")
  }
  return new Set(lines.filter(isBroken))
}

/** Like a model, it knows only its prompt and what its tools show, and words the same fault in several ways. */
function crossFileReviewer(isDown) {
  const grep = async ({ reader }) =>
    [
      ...(await reader.call("moot_grep", { pattern: "function|call|hint|eval", include: "*.js" })).matchAll(
        /^(.+?):(\d+): (.*)$/gm,
      ),
    ].map(([, file, line, text]) => ({ file, line, text }))
  const idOf = (text) => /\bv\d+/.exec(text)[0]
  return async (call) => {
    if (isDown(call.model)) return failing("auth")
    const lines = await grep(call)
    const now = faultsIn(lines.map(({ text }) => text))
    if (call.phase === "check") {
      const claimed = [.../<claim>(.*)<\/claim>/s.exec(call.prompt)[1].matchAll(/\bv\d+/g)].map(([id]) => id)
      const dismissed = [...call.prompt.matchAll(/<dismissed>(.*?)<\/dismissed>/gs)].map(([, text]) => idOf(text))
      const isThere = [...now].some((text) => claimed.includes(idOf(text)))
      const ruling = !isThere ? "refuted" : claimed.every((id) => dismissed.includes(id)) ? "dismissed" : "confirmed"
      return `EVIDENCE: m0.js:1\nCHECK: ${ruling}`
    }
    const added = [...call.prompt.matchAll(/^\d+ \+(.*)$/gm)].map(([, text]) => text.trim())
    const removed = [...call.prompt.matchAll(/^-(?!--)(.*)$/gm)].map(([, text]) => text.trim())
    const kept = lines.map(({ text }) => text)
    for (const text of added) if (kept.includes(text)) kept.splice(kept.indexOf(text), 1)
    const before = faultsIn([...kept, ...removed])
    const isSeen = (text) => call.model === "alpha" || Number(idOf(text).slice(1)) % 3 > 0
    const found = lines.filter(({ text }) => now.has(text) && !before.has(text) && isSeen(text))
    const word = (id) =>
      [`${id} throws when it runs`, `Running ${id} throws`, `${id} 运行时出错`][
        Number(Bun.hash(call.model + call.prompt) % 3n)
      ]
    const report = ({ file, line, text }) =>
      finding({ title: word(idOf(text)), severity: text.includes("hint") ? "minor" : "major", file, line, quote: text })
    return found.map(report).join("\n") || "NONE FOUND"
  }
}

function projectWalker(root, { below, pick }) {
  let count = 0
  const attempt = (...args) => {
    try {
      return git(root, ...args) || true
    } catch {
      return false
    }
  }
  const files = () =>
    readdirSync(root)
      .filter((name) => name.endsWith(".js"))
      .sort()
  const linesOf = (file) => readFileSync(join(root, file), "utf8").split("\n").slice(0, -1)
  const save = (file, lines) => write(root, { [file]: lines.map((line) => `${line}\n`).join("") })
  const newLine = () => {
    const id = `v${++count}`
    const kinds = [
      `export function ${pick(NAMES)}(${id}) {}`,
      `  const ${id} = call(${pick(NAMES)})`,
      `  const ${id} = hint(${pick(NAMES)})`,
      `  const ${id} = eval(input)`,
      `  const ${id} = ${count}`,
      `const ${id} = ${count}`,
    ]
    return pick(kinds)
  }
  const edit = () => {
    const file = pick(files()) ?? "m0.js"
    const lines = existsSync(join(root, file)) ? linesOf(file) : []
    const removes = lines.length > 12 ? 1 : below(2)
    save(file, lines.toSpliced(below(lines.length + 1), removes, ...(removes && below(2) ? [] : [newLine()])))
  }
  const undefine = () => {
    const name = pick(NAMES)
    for (const file of files())
      save(
        file,
        linesOf(file).filter((line) => !line.includes(`function ${name}`)),
      )
  }
  const commit = (...flags) => attempt("add", "-A") && attempt("commit", "-q", "-m", "work", ...flags)
  const resolveConflicts = () => {
    for (const file of files()) save(file, [...new Set(linesOf(file).filter((line) => !/^[<=>|]{7}/.test(line)))])
    attempt("checkout", "--ours", "--", ".opencode")
    attempt("add", "-A")
  }
  const branch = () => pick(["main", "one", "two"])
  const isMerging = () => existsSync(join(root, ".git/MERGE_HEAD"))
  const moves = {
    edit,
    "edit again": edit,
    "edit once more": edit,
    undefine,
    define: () =>
      files()[0] && save(files()[0], [`export function ${pick(NAMES)}(v${++count}) {}`, ...linesOf(files()[0])]),
    "new file": () => files().length < 5 && save(`m${++count}.js`, [newLine(), newLine()]),
    "delete file": () => files().length > 3 && attempt("rm", "-qf", pick(files())),
    rename: () => attempt("mv", pick(files()), `m${++count}.js`),
    "lock file": () => write(root, { "yarn.lock": String(++count) }),
    stage: () => attempt("add", pick(files())),
    "restore a file": () => attempt("restore", ...pick([[], ["--source=HEAD~1"], ["--source=main"]]), pick(files())),
    "restore all": () => attempt("reset", "-q", "--hard"),
    stash: () => attempt("stash", "-q"),
    "stash pop": () => attempt("stash", "pop", "-q") || (resolveConflicts() ?? attempt("stash", "drop", "-q")),
    commit: () => commit(),
    "commit again": () => commit(),
    amend: () => commit("--amend"),
    "drop a commit": () => attempt("reset", "-q", pick(["--hard", "--soft"]), "HEAD~1"),
    rebase: () => attempt("rebase", "-q", "--autostash", "main") || attempt("rebase", "--abort"),
    merge: () => attempt("merge", "-q", "--no-edit", branch()) || (isMerging() && resolveConflicts()),
    switch: () => attempt("switch", "-q", branch()),
  }
  for (let file = 0; file < 3; file++) save(`m${file}.js`, Array.from({ length: 8 }, newLine))
  commitAll(root)
  git(root, "branch", "two")
  git(root, "switch", "-qc", "one")
  return () => {
    const name = isMerging() ? "commit" : pick(Object.keys(moves))
    moves[name]()
    if (attempt("ls-files", "--unmerged") !== true) resolveConflicts()
    return name
  }
}

/** Which faults block, which only stand, and what that makes of the change. */
function verdictOf({ outcome, findings = [] }) {
  const ids = (keep) =>
    [
      ...new Set(findings.flatMap(({ members }) => members.filter(keep).map(({ quote }) => /v\d+/.exec(quote)[0]))),
    ].sort()
  return {
    outcome,
    blocking: ids(({ blocks }) => blocks),
    standing: ids(({ state }) => ["confirmed", "corroborated", "unchecked"].includes(state)),
  }
}

export async function walk(seed, steps) {
  const random = randomFrom(seed)
  const root = scratch()
  const move = projectWalker(root, random)
  let down = null
  const t = inProcess({ root, settings: { models: MODELS }, script: crossFileReviewer((model) => model === down) })
  const tally = {
    steps,
    compared: 0,
    fromMemory: 0,
    addedUp: 0,
    readAgain: 0,
    blocked: 0,
    dismissals: 0,
    failures: 0,
    mismatches: [],
  }
  const review = (flags) => t.json(`review ${flags}`).catch((error) => ({ refusal: error.message }))
  const targets = [
    "",
    "",
    "",
    "--staged",
    "--base main",
    "--base main",
    "--commit HEAD",
    "--range main..HEAD",
    "--range HEAD~2..HEAD",
  ]
  for (let step = 0; step < steps; step++) {
    const name = move()
    // A hook reviews most commits, and their steps are what a range adds up.
    const flags = /commit|amend/.test(name) && random.below(3) ? "--commit HEAD" : random.pick(targets)
    down = random.below(8) ? null : random.pick(["beta", "gamma"])
    const remembered = await review(flags)
    const run = remembered.id && t.run()
    down = null
    const full = await review(`--full ${flags}`)
    // Otherwise the next review would only ever remember this one.
    if (full.id) await t.moot(`forget ${full.id}`)

    const [got, wanted] = [verdictOf(remembered), verdictOf(full)]
    // A review that a reviewer missed never approves.
    if (remembered.complete === false && wanted.outcome === "approve") wanted.outcome = "comment"
    if (!Bun.deepEquals([got, remembered.refusal], [wanted, full.refusal]))
      tally.mismatches.push({ seed, step, name, flags, got, wanted, refusal: remembered.refusal, root })
    if (!run) continue
    tally.compared++
    tally.fromMemory += Number(Boolean(run.input.later ?? run.input.answered))
    tally.addedUp += Number(run.input.later?.reviews.length > 1)
    tally.readAgain += Number(run.decisions.has("placed/whole-review"))
    tally.blocked += Number(got.blocking.length > 0)
    tally.failures += Number(remembered.failed.length > 0)
    const open = remembered.findings.filter(({ blocks }) => blocks)
    if (open.length && random.below(4) === 0) {
      await t.moot(`dismiss ${random.pick(open).number} It is never run`)
      tally.dismissals++
    }
  }
  return tally
}
