import { readFileSync } from "node:fs"
import { join } from "node:path"
import { LIMITS } from "../../../base/limits.ts"
import { hashOf } from "../../../base/text.ts"
import { blobAt, git, readBlobs } from "../../../workspace/git.ts"
import { secretsOfFile } from "../../../workspace/mask/known.ts"
import type { Mask, MaskedFile } from "../../../workspace/mask/mask.ts"
import type { Span } from "../../../workspace/mask/span.ts"
import { findMissingObjects } from "../../../workspace/partial-clone.ts"
import { shortId } from "./commits.ts"
import type { Credential } from "./schema.ts"
import { statOf } from "./snapshot.ts"

/* The credentials that a change adds. Code looks for them on this machine, also in what no reviewer gets. */

const QUOTE_CHARS = 300
/** Here a value that only may be a credential is mostly made for the purpose. */
const TEST_OR_MANUAL =
  /(?:^|[/._-])(?:tests?|specs?|e2e|fixtures?|testdata|mocks?|examples?|samples?|docs?)[/._-]|[a-z]Tests?\.\w+$|\.(?:mdx?|rst|adoc)$/

const firstOfEach = (spans: readonly Span[]): Span[] =>
  [...Map.groupBy(spans, ({ id }) => id).values()].flatMap((same) => same.slice(0, 1))

export class CredentialScan {
  readonly #found: { id: string; credential: Credential }[] = []
  /** Those that the change's files held before. One that only moves is not added. */
  readonly #old = new Set<string>()

  constructor(
    private readonly root: string,
    private readonly mask: Mask,
  ) {}

  get added(): Credential[] {
    return this.#found.filter(({ id }) => !this.#old.has(id)).map(({ credential }) => credential)
  }

  /** A file that the reviewers get, so that a checker can also rule on a value that is only likely to be secret. */
  noteSent(file: string, oldText: string, old: MaskedFile, now: MaskedFile): void {
    for (const { id } of old.spans) this.#old.add(id)
    for (const span of firstOfEach(now.spans)) {
      const { id, kind, certainty } = span
      const isCertain = certainty === "certain"
      if (oldText.includes(id) || !(isCertain || (certainty === "likely" && !TEST_OR_MANUAL.test(file)))) continue
      const index = now.lineOf(span)
      const quote = now.line(index).trim().slice(0, QUOTE_CHARS)
      this.#found.push({ id, credential: { file, line: index + 1, quote, kind, isCertain } })
    }
  }

  #findCertain(file: string, text: string): Span[] {
    return firstOfEach(
      this.mask.find(text, secretsOfFile(file, text)).filter(({ certainty }) => certainty === "certain"),
    )
  }

  /** Nothing of such a file is quoted. Returns the credentials that no other file has shown yet. */
  noteUnsent(file: string, bytes: Buffer, readOld: () => Buffer): Credential[] {
    const text = bytes.includes(0) ? "" : bytes.toString()
    const spans = this.#findCertain(file, text).filter(({ id }) => !this.#found.some((found) => found.id === id))
    if (spans.length === 0) return []
    const oldText = readOld().toString()
    for (const { id } of this.#findCertain(file, oldText)) this.#old.add(id)
    return spans
      .filter(({ id }) => !oldText.includes(id))
      .map(({ id, kind, start }) => {
        const line = text.slice(0, start).split("\n").length
        const credential = { file, line, quote: "", kind, isCertain: true, fingerprint: hashOf(id, 10) }
        this.#found.push({ id, credential })
        return credential
      })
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
  }
}
