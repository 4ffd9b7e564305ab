import { readFileSync } from "node:fs"
import { basename, join } from "node:path"
import { LIMITS } from "../../../base/limits.ts"
import { hashOf } from "../../../base/text.ts"
import { blobAt, git, pathsIn, readBlobs } from "../../../workspace/git.ts"
import type { Guard } from "../../../workspace/guard.ts"
import { secretsOfFile } from "../../../workspace/mask/known.ts"
import { MASKED, type Mask, type MaskedFile } from "../../../workspace/mask/mask.ts"
import { isBinaryPrivateKey } from "../../../workspace/mask/private-keys.ts"
import type { Span } from "../../../workspace/mask/span.ts"
import { statOf } from "../../../workspace/snapshot.ts"
import { findMissingObjects } from "../../../workspace/sources/partial-clone.ts"
import { shortId } from "./commits.ts"
import type { DiffEntry } from "./diff.ts"
import type { Sides } from "./schema.ts"
import { COMMIT_MESSAGE, type Credential } from "./schema.ts"

/* The credentials that a change adds. Code looks for them on this machine, also in what no reviewer gets. */

const QUOTE_CHARS = 300
const MESSAGES = ["log", "--no-show-signature", "--no-notes", "-z", "--format=%H%n%B"]
/** Here a value that only may be a credential is mostly made for the purpose. */
const TEST_OR_MANUAL =
  /(?:^|[/._-])(?:tests?|specs?|e2e|fixtures?|testdata|mocks?|examples?|samples?|docs?)[/._-]|[a-z]Tests?\.\w+$|\.(?:mdx?|rst|adoc)$/

const isFinding = (file: string, { certainty }: Span): boolean =>
  certainty === "certain" || (certainty === "likely" && !TEST_OR_MANUAL.test(file))

/** A generated file may be one long line. */
function quoteAround(maskedLine: string): string {
  const start = Math.max(0, maskedLine.indexOf(MASKED) - QUOTE_CHARS / 2)
  const around = maskedLine.slice(start, start + QUOTE_CHARS)
  return around.trim().toWellFormed()
}

const firstOfEach = (spans: readonly Span[]): Span[] =>
  [...Map.groupBy(spans, ({ id }) => id).values()].flatMap((same) => same.slice(0, 1))

export class CredentialScan {
  readonly #found: { id: string; credential: Credential }[] = []
  /** Those that the change's files held before. One that only moves is not added. */
  readonly #old = new Set<string>()

  private readonly root: string

  constructor(
    private readonly guard: Guard,
    private readonly mask: Mask,
  ) {
    this.root = guard.project.root
  }

  get added(): Credential[] {
    return this.#found.filter(({ id }) => !this.#old.has(id)).map(({ credential }) => credential)
  }

  /** A file that the reviewers get, so that a checker can also rule on a value that is only likely to be secret. */
  noteSent(file: string, oldText: string, old: MaskedFile, now: MaskedFile): void {
    for (const { id } of old.spans) this.#old.add(id)
    for (const span of firstOfEach(now.spans)) {
      const { id, kind, certainty } = span
      const isCertain = certainty === "certain"
      if (oldText.includes(id) || !isFinding(file, span)) continue
      const index = now.lineOf(span)
      const quote = now.line(index).trim().slice(0, QUOTE_CHARS)
      this.#found.push({ id, credential: { file, line: index + 1, quote, kind, isCertain } })
    }
  }

  /** What is only likely needs a check, and so a quote, which a file that seats may not read cannot give. */
  #findUnsent(file: string, bytes: Buffer): Span[] {
    // Android's key for debug builds is meant to be shared.
    if (isBinaryPrivateKey(bytes) && basename(file) !== "debug.keystore")
      return [{ start: 0, end: 0, id: bytes.toString("base64"), kind: "private key", certainty: "certain" }]
    const text = bytes.includes(0) ? "" : bytes.toString()
    const mayQuote = !this.guard.nameFault(join(this.root, file))
    const spans = this.mask.find(text, secretsOfFile(file, text))
    return firstOfEach(spans.filter((span) => span.certainty === "certain" || (mayQuote && isFinding(file, span))))
  }

  /** Nothing is quoted of what is certain. Returns the credentials that no other file has shown yet. */
  noteUnsent(file: string, bytes: Buffer, readOld: () => Buffer): Credential[] {
    const spans = this.#findUnsent(file, bytes).filter(({ id }) => !this.#found.some((found) => found.id === id))
    if (spans.length === 0) return []
    const [text, old] = [bytes.toString(), readOld()]
    for (const { id } of this.#findUnsent(file, old)) this.#old.add(id)
    const masked = this.mask.applyToFile(text)
    return spans
      .filter(({ id }) => !old.includes(id))
      .map((span) => {
        const { id, kind, certainty } = span
        const [index, isCertain] = [masked.lineOf(span), certainty === "certain"]
        const quote = isCertain ? "" : quoteAround(masked.line(index))
        const credential = { file, line: index + 1, quote, kind, isCertain, fingerprint: hashOf(id, 10) }
        this.#found.push({ id, credential })
        return credential
      })
  }

  /** For the files that git has stored, and that no reviewer gets. */
  async noteStored({ from, to }: Sides, unsent: readonly DiffEntry[]): Promise<void> {
    const entries = new Map(unsent.flatMap((entry) => (entry.now?.kind === "file" ? [[entry.now.id, entry]] : [])))
    if (entries.size === 0) return
    await (await findMissingObjects(this.root, ["--no-walk", to])).fetch([...entries.keys()])
    for await (const [id, bytes] of readBlobs(this.root, [...entries.keys()])) {
      const { path = "", oldPath = "" } = entries.get(id) ?? {}
      this.noteUnsent(path, bytes, () => blobAt(this.root, from, oldPath))
    }
  }

  /** For a file that the work tree's snapshot lacks. */
  noteOnDisk(file: string, from: string): void {
    const stat = statOf(join(this.root, file))
    if (stat?.isFile() && stat.size <= LIMITS.reviewBytes)
      this.noteUnsent(file, readFileSync(join(this.root, file)), () => blobAt(this.root, from, file))
  }

  /** A credential that a later commit takes out is in no diff, and a push would still publish it. */
  async noteCommits(commits: readonly string[], from: string, scanned: ReadonlySet<string>): Promise<void> {
    if (commits.length === 0) return
    const missing = await findMissingObjects(this.root, commits)
    await missing.fetch([...missing.ids])
    const listed = await git(this.root, ["rev-list", "--objects", ...commits, "--"])
    const objects = [...listed.matchAll(/^(\w+) (.+)$/gm)].filter(([, id = ""]) => !scanned.has(id))
    const paths = new Map(objects.map(([, id = "", path = ""]) => [id, path]))
    for await (const [id, bytes] of readBlobs(this.root, [...paths.keys()])) {
      const file = paths.get(id) ?? ""
      for (const credential of this.noteUnsent(file, bytes, () => blobAt(this.root, from, file))) {
        const log = ["log", "--no-show-signature", "-m", "-s", "--reverse", "--format=%H", `--find-object=${id}`]
        credential.commit = shortId(await git(this.root, [...log, ...commits, "--"]))
      }
    }
    for (const entry of pathsIn(await git(this.root, [...MESSAGES, ...commits, "--"]))) {
      const [commit, message] = [shortId(entry), Buffer.from(entry.slice(entry.indexOf("\n") + 1))]
      for (const credential of this.noteUnsent(COMMIT_MESSAGE, message, () => Buffer.alloc(0)))
        credential.commit = commit
    }
  }
}
