import { Refusal } from "../../../base/refusal.ts"
import { git, pathsIn, readBlobs, tryGit } from "../../../workspace/git.ts"
import type { FileContent } from "../../../workspace/sources/edited-files.ts"
import type { FileChange } from "../schema.ts"

/** A patch: each path with its new content, or with null if it is deleted. */
export type Files = Map<string, FileContent | null>

interface Entry {
  kind: "file" | "link" | "repository"
  blob: string
  isExecutable: boolean
}

/** "100644 blob <id>\t<path>". */
const TREE_ENTRY = /^(\d+) \w+ (\w+)\t(.+)$/s
const KINDS: Record<string, Entry["kind"]> = { "120000": "link", "160000": "repository" }
const GONE =
  "Git no longer has this run's files. It removes them after about two weeks. `moot export` still shows the patches."

/** The snapshot that every seat starts from, and git's store, which keeps the seats' files beside it. */
export class Original {
  private constructor(
    readonly root: string,
    readonly tree: string,
    readonly entries: ReadonlyMap<string, Entry>,
  ) {}

  static async open(root: string, tree: string): Promise<Original> {
    const listing = await tryGit(root, ["ls-tree", "-r", "-z", "--end-of-options", tree])
    if (listing === null) throw new Refusal(GONE)
    const entries = pathsIn(listing).map((line): [string, Entry] => {
      const [, mode = "", blob = "", path = ""] = TREE_ENTRY.exec(line) ?? []
      return [path, { kind: KINDS[mode] ?? "file", blob, isExecutable: mode === "100755" }]
    })
    return new Original(root, tree, new Map(entries))
  }

  /** Those of `paths` that it has as plain files. */
  async read(paths: Iterable<string>): Promise<Map<string, Buffer>> {
    const wanted = [...paths].flatMap((path) => {
      const entry = this.entries.get(path)
      return entry?.kind === "file" ? [{ path, blob: entry.blob }] : []
    })
    const blobs = await this.#readBlobs(wanted.map(({ blob }) => blob))
    return new Map(wanted.flatMap(({ path, blob }) => (blobs.has(blob) ? [[path, blobs.get(blob) as Buffer]] : [])))
  }

  async #readBlobs(ids: readonly string[]): Promise<Map<string, Buffer>> {
    return new Map(await Array.fromAsync(readBlobs(this.root, ids)))
  }

  async load(changes: readonly FileChange[]): Promise<Files> {
    const blobs = await this.#readBlobs(changes.flatMap(({ blob }) => blob ?? []))
    return new Map(
      changes.map(({ path, blob, isExecutable }) => {
        const bytes = blob === null ? null : blobs.get(blob)
        if (bytes === undefined) throw new Refusal(GONE)
        return [path, bytes && { bytes, isExecutable }]
      }),
    )
  }

  /** Writes the files into git's store, and gives those that differ from the snapshot. */
  async store(files: Files): Promise<FileChange[]> {
    const changes: FileChange[] = []
    for (const [path, file] of [...files].sort(([a], [b]) => (a < b ? -1 : 1))) {
      const entry = this.entries.get(path)
      const blob = file && (await git(this.root, ["hash-object", "-w", "--stdin"], { stdin: file.bytes })).trim()
      const wasExecutable = entry?.isExecutable ?? false
      const isExecutable = file?.isExecutable ?? wasExecutable
      if (blob !== (entry?.blob ?? null) || isExecutable !== wasExecutable) changes.push({ path, blob, isExecutable })
    }
    return changes
  }
}
