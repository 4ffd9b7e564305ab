import { basename } from "node:path"
import { projectAt } from "../../lib/base/project.ts"
import { CredentialScan } from "../../lib/features/review/change/credentials.ts"
import { changedEntries } from "../../lib/features/review/change/diff.ts"
import { isLockFile } from "../../lib/features/review/change/harmless.ts"
import { git, pathsIn, readBlobs } from "../../lib/workspace/git.ts"
import { Guard } from "../../lib/workspace/guard.ts"
import { Mask } from "../../lib/workspace/mask/mask.ts"
import { secretKindOf } from "../../lib/workspace/secret-files.ts"

/*
 * The mask's errors on real repositories: `bun tests/eval/secrets.ts <repository>…`. It lists each masked value and each
 * finding, for a reader to judge, and plants generated keys in the repositories' own assignments.
 */

const COMMITS = 1000
const PLANTED_IN_EACH = 40
const mask = new Mask([])
let draws = 0
const below = (count) => Number(Bun.hash(`secrets ${draws++}`) % BigInt(count))
const pick = (items) => items[below(items.length)]

async function textFiles(root) {
  const entries = pathsIn(await git(root, ["ls-tree", "-r", "-z", "HEAD"])).map((entry) => /(\w+)\t(.*)/s.exec(entry))
  const paths = new Map(entries.map(([, id, path]) => [id, path]))
  const files = []
  for await (const [id, bytes] of readBlobs(root, [...paths.keys()])) {
    const path = paths.get(id)
    const isSent = !bytes.includes(0) && !isLockFile(path) && (secretKindOf(basename(path)) ?? "store") === "store"
    if (isSent) files.push({ path, text: bytes.toString() })
  }
  return files
}

async function findingsInHistory(root) {
  const pairs = (await git(root, ["log", "--no-merges", "-n", String(COMMITS), "--format=%H %P"])).trim().split("\n")
  const found = []
  for (const [to, from] of pairs.map((pair) => pair.split(" ")).filter(([, parent]) => parent)) {
    const entries = (await changedEntries(root, { from, to })).filter(({ old, now }) => (now ?? old).kind === "file")
    const blobs = new Map(
      await Array.fromAsync(
        readBlobs(
          root,
          entries.flatMap(({ old, now }) => [old?.id ?? [], now?.id ?? []].flat()),
        ),
      ),
    )
    const scan = new CredentialScan(new Guard(projectAt(root), []), mask)
    for (const { path, old, now } of entries) {
      const [before, after] = [old, now].map((side) => blobs.get(side?.id) ?? Buffer.alloc(0))
      if (after.includes(0) || isLockFile(path) || secretKindOf(basename(path)))
        scan.noteUnsent(path, after, () => before)
      else scan.noteSent(path, String(before), mask.applyToFile(String(before)), mask.applyToFile(String(after)))
    }
    if (scan.added.length) found.push({ commit: to.slice(0, 8), added: scan.added })
  }
  return { commits: pairs.length, found }
}

const draw = (alphabet, length) => Array.from({ length }, () => pick(alphabet)).join("")
const [LOWER, DIGITS] = ["abcdefghijklmnopqrstuvwxyz", "0123456789"]
const [HEX, MIXED] = [`${DIGITS}abcdef`, LOWER + LOWER.toUpperCase() + DIGITS]
const KEYS = [
  () => draw(HEX, pick([32, 40, 64])),
  () => draw(MIXED, pick([20, 24, 32, 48])),
  () => draw(LOWER + DIGITS, 32),
  () => `${draw(`${MIXED}+/`, 43)}=`,
  () => draw(`${MIXED}-_`, 40),
  () => [8, 4, 4, 4, 12].map((length) => draw(HEX, length)).join("-"),
]
const NAMES = ["api key", "secret key", "client secret", "access token", "db password", "auth token", "signing key"]

/** A line that gives a name a literal, in whatever syntax. The name and the literal are its groups. */
const ASSIGNMENT =
  /^\s*(?:- |[\w<>[\]&*]+ +)*[$@:]*(?:\w+(?:\.|->|\[))*["']?([A-Za-z_]\w{2,})["']?\]?(?:: *[\w&<>[\]' ]+?(?= *=))? *(?:=>|:=|=|:) *(?:[\w:]+\()?(?:["']([\w./ -]{3,})["'](?!\w)|([\w./-]{3,})$)/d

function inStyleOf(original, words) {
  if (original === original.toUpperCase()) return words.toUpperCase().replace(" ", "_")
  if (original === original.toLowerCase()) return words.replace(" ", "_")
  return words.replace(/^[A-Z]/.test(original) ? /(?:^| )(\w)/g : / (\w)/g, (_, letter) => letter.toUpperCase())
}

/** Each file type gets its share, so that settings files count beside the code. A bare literal is one only in those. */
function plant(files) {
  const places = files.flatMap((file) =>
    file.text.split("\n").flatMap((line, index) => {
      const match = line.length < 200 && !/\.(?:md|rst|txt|svg)$/.test(file.path) && ASSIGNMENT.exec(line)
      const isLiteral = match && (match[2] || /\.(?:ya?ml|ini|cfg|properties|sh|conf)$/.test(file.path))
      return isLiteral ? [{ file, line, index, match }] : []
    }),
  )
  const byType = [...Map.groupBy(places, ({ file }) => basename(file.path).split(".").at(-1)).values()]
  return Array.from({ length: PLANTED_IN_EACH }, (_, nth) => {
    const { file, line, index, match } = pick(nth % 2 ? places : pick(byType))
    const [, name, quoted, bare] = match.indices
    const [value, key] = [quoted ?? bare, pick(KEYS)()]
    const planted =
      line.slice(0, name[0]) +
      inStyleOf(match[1], pick(NAMES)) +
      line.slice(name[1], value[0]) +
      key +
      line.slice(value[1])
    const masked = mask.applyToFile(file.text.split("\n").with(index, planted).join("\n")).line(index)
    return { planted, isMasked: masked === planted.replace(key, "[redacted]") }
  })
}

for (const root of process.argv.slice(2)) {
  const files = await textFiles(root)
  const lines = files.reduce((sum, { text }) => sum + text.split("\n").length, 0)
  const masked = files.flatMap(({ path, text }) => {
    const file = mask.applyToFile(text)
    const firsts = [...Map.groupBy(file.spans, ({ id }) => id).values()].map(([span]) => span)
    return firsts.map(
      (span) => `  masked, ${span.certainty}: ${path}: ${text.split("\n")[file.lineOf(span)].trim().slice(0, 170)}`,
    )
  })
  const { commits, found } = await findingsInHistory(root)
  const missed = plant(files).filter(({ isMasked }) => !isMasked)
  console.log(
    `${root}: ${masked.length} values masked in ${lines} lines; findings in ${found.length} of ${commits} commits; ${missed.length} of ${PLANTED_IN_EACH} keys missed`,
  )
  for (const line of masked) console.log(line)
  for (const { commit, added } of found)
    for (const { file, kind, isCertain, quote } of added)
      console.log(`  ${commit}, ${isCertain ? "certain" : "checked"}: ${file} (${kind}) ${quote.slice(0, 120)}`)
  for (const { planted } of missed) console.log(`  missed: ${planted.trim()}`)
}
