import { availableParallelism } from "node:os"
import pLimit from "p-limit"
import * as v from "valibot"
import { once } from "../../../base/memoised.ts"
import { hashOf } from "../../../base/text.ts"
import type { Run } from "../../../engine/index.ts"
import { allEnded } from "../../../engine/index.ts"
import type { RanCommand } from "../../../log/events.ts"
import { blobAt, git } from "../../../workspace/git.ts"
import { MASKED } from "../../../workspace/mask/mask.ts"
import { writeToCopy } from "../../../workspace/sandbox/transfer.ts"
import type { Workspaces } from "../../../workspace/workspaces.ts"
import type { Review, ReviewInput } from "../schema.ts"
import { needsRecheck } from "./checks.ts"
import { patchText } from "./patches.ts"
import type { Claim, Issue } from "./schema.ts"
import { Proof, withClaims } from "./schema.ts"
import { isProved } from "./verdict.ts"

/* Code runs a finding's script in fresh copies, and says what happened. A reviewer's word for it counts for nothing. */

/** A model can write scripts without end. Further findings stand or fall without theirs. */
const MOST_PROOFS = 40
const OUTPUT_TOKENS = 800
const LONGEST_SCRIPT = 30_000

/** The mask may have changed a value that the script depends on, and no argument of a process can hold a NUL. */
const canRun = (script: string): boolean =>
  Buffer.byteLength(script) <= LONGEST_SCRIPT && !script.includes(MASKED) && !script.includes("\0")

export class Prover {
  readonly #inTurn = pLimit(Math.max(2, availableParallelism() - 1))
  readonly #proofs = new Map<string, Promise<Proof>>()
  readonly #controls = new Map<string, Promise<{ detects: boolean }>>()

  constructor(
    private readonly run: Run<Review>,
    private readonly input: ReviewInput,
    private readonly workspaces: Workspaces,
  ) {}

  #runFresh(
    script: string,
    tree: string | undefined,
    signal: AbortSignal,
    patched?: [file: string, text: string],
  ): Promise<RanCommand> {
    return this.#inTurn(async () => {
      await using workspace = await this.workspaces.open(tree)
      if (patched)
        await writeToCopy(await workspace.shell.copy(), new Map([[patched[0], { bytes: Buffer.from(patched[1]) }]]))
      return await workspace.shell.run(script, OUTPUT_TOKENS, signal)
    })
  }

  /** Only a file that the copy has can be patched, so no installed dependency. Its line endings may differ from git's. */
  async #patch({ file, edits }: Claim): Promise<{ text: string; diff: string } | null> {
    await using workspace = await this.workspaces.open(this.input.tree)
    const { files, mask, shell } = workspace
    const isOpen = files.locate(file).place === file && !(await files.findFault(file))
    const text = isOpen ? patchText(await shell.readOriginal(file), edits) : null
    const stored = text === null ? null : patchText(files.bytes(file), edits)
    if (text === null || stored === null) return null
    files.write(file, stored)
    return { text, diff: files.patch(mask).replaceAll("\r\n", "\n") }
  }

  /** A file that the change deletes may be one that should never have been committed, and a script can print it. */
  readonly #deletesFiles = once(async () => {
    const { from = "", tree = "" } = this.input
    return (await git(this.workspaces.root, ["diff-tree", "-r", "--diff-filter=D", from, tree])) !== ""
  })

  async #prove(claim: Claim, script: string, signal: AbortSignal): Promise<Proof> {
    const { tree, from } = this.input
    // The file goes through the mask first, so that the mask knows its credentials in whatever the script prints.
    const patch = await this.#patch(claim)
    const [first, second] = await allEnded([this.#runFresh(script, tree, signal), this.#runFresh(script, tree, signal)])
    const { exit, output } = first.exit === 0 ? second : first
    const seen = { exit, output, diff: patch?.diff ?? "", base: null }
    if (first.exit === 0 || second.exit === 0) return { ...seen, result: exit === 0 ? "passes" : "flaky" }
    if (!patch) return { ...seen, result: "no_patch" }

    const mended = this.#runFresh(script, tree, signal, [claim.file, patch.text])
    const [patched, base] = await allEnded([mended, this.#runFresh(script, from, signal)])
    if (patched.exit !== 0) return { ...seen, result: "patch_fails" }
    const shown = (await this.#deletesFiles()) ? "" : base.output
    return { ...seen, result: "proved", base: { exit: base.exit, output: shown } }
  }

  /** Equal proofs are run once. */
  async addProof(claim: Claim): Promise<Claim> {
    const { file, script, edits } = claim
    const key = hashOf([file, script, edits], 12)
    const hasRoom = this.#proofs.has(key) || this.#proofs.size < MOST_PROOFS
    if (!this.input.prove || !script || !hasRoom) return claim
    if (!canRun(script)) return { ...claim, proof: { result: "not_run", exit: 0, output: "", diff: "", base: null } }
    const work = async (signal: AbortSignal) => ({
      kind: "proof" as const,
      ...(await this.#prove(claim, script, signal)),
    })
    const proof = this.#proofs.get(key) ?? this.run.step(`proof/${key}`, work).then(v.parser(Proof))
    this.#proofs.set(key, proof)
    const proven = { ...claim, proof: await proof }
    return isProved(proven) ? { ...proven, provedOn: { tree: this.input.tree ?? "", file } } : proven
  }

  /** A script also passes once it no longer reaches the code, as after a rename. With the old file back it has to fail. */
  async #stillDetects({ file, script = "", provedOn }: Claim): Promise<boolean> {
    const key = hashOf([file, script, provedOn], 12)
    const work = async (signal: AbortSignal) => {
      await using workspace = await this.workspaces.open(this.input.tree)
      const old = provedOn && blobAt(this.workspaces.root, provedOn.tree, provedOn.file).toString()
      const ran =
        old &&
        (await workspace.shell.readOriginal(file)) &&
        (await this.#runFresh(script, this.input.tree, signal, [file, old]))
      return { kind: "control" as const, detects: ran ? ran.exit !== 0 : false }
    }
    const control = this.#controls.get(key) ?? this.run.step(`control/${key}`, work)
    this.#controls.set(key, control)
    return (await control).detects
  }

  /** A proof that passes now shows its fault mended, and one that still holds shows it open. No model is asked about either. */
  async #runAgain(claim: Claim): Promise<Claim> {
    const { provedAs } = claim
    if (!provedAs || !needsRecheck(claim)) return claim
    const again = await this.addProof(claim)
    if (again.proof?.result === "passes")
      return (await this.#stillDetects(claim)) ? { ...again, standing: "fixed" } : claim
    return isProved(again) && claim.standing === "outdated" ? { ...again, standing: provedAs } : again
  }

  async runOpenProofs(issues: readonly Issue[]): Promise<Issue[]> {
    const runAll = async (issue: Issue): Promise<Issue[]> =>
      withClaims(issue, await allEnded(issue.claims.map((claim) => this.#runAgain(claim))))
    return (await allEnded(issues.map(runAll))).flat()
  }
}
