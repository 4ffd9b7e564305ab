import { git, tryGit } from "../git.ts"

/* A partial clone fetches each missing file by itself when git needs it. These let a caller fetch many at once. */

export interface MissingObjects {
  ids: Set<string>
  /** Fetches those of `wanted` that are missing, in one request. */
  fetch(wanted: readonly string[]): Promise<void>
}

async function promisorRemote(root: string): Promise<string | undefined> {
  const listed = await tryGit(root, ["config", "--get-regexp", "^remote\\..*\\.promisor$", "true"])
  return /^remote\.(.+)\.promisor /.exec(listed ?? "")?.[1]
}

/** The files that the clone lacks, of what these arguments of `git rev-list` name. A whole clone lacks none. */
export async function findMissingObjects(root: string, revisions: readonly string[]): Promise<MissingObjects> {
  const remote = await promisorRemote(root)
  const list = ["rev-list", "--objects", "--no-object-names", "--missing=print", ...revisions, "--"]
  const ids = new Set(remote ? (await git(root, list)).match(/(?<=^\?)\w+/gm) : [])
  return {
    ids,
    async fetch(wanted) {
      const missing = wanted.filter((id) => ids.has(id))
      if (!remote || missing.length === 0) return
      const quietly = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc"]
      await git(root, ["fetch", ...quietly, "--filter=blob:none", "--stdin", "--", remote], {
        stdin: missing.join("\n"),
        config: ["fetch.negotiationAlgorithm=noop"],
        env: { GIT_TERMINAL_PROMPT: "0" },
      })
      for (const id of missing) ids.delete(id)
    },
  }
}
