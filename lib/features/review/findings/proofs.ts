import { isUtf8 } from "node:buffer"
import { availableParallelism } from "node:os"
import pLimit from "p-limit"
import * as v from "valibot"
import { hashOf } from "../../../base/text.ts"
import type { Run } from "../../../engine/index.ts"
import { allEnded } from "../../../engine/index.ts"
import type { RanCommand } from "../../../log/events.ts"
import type { Edit } from "../../../replies/edits.ts"
import { applyEditsToFile } from "../../../replies/edits.ts"
import { MASKED } from "../../../workspace/mask/mask.ts"
import type { Workspaces } from "../../../workspace/workspaces.ts"
import type { Review, ReviewInput } from "../schema.ts"
import { needsRecheck } from "./checks.ts"
import type { Claim, Issue } from "./schema.ts"
import { Proof, withClaims } from "./schema.ts"
import { isProved } from "./verdict.ts"

/* Code runs a finding's script in fresh copies, and says what happened. A reviewer's word for it counts for nothing. */

/** A model can write scripts without end. Further findings stand or fall without theirs. */
const MOST_PROOFS = 40
const OUTPUT_TOKENS = 800
const LONGEST_SCRIPT = 30_000

/** A file with a finding's patch. Null if it does not fit, changes nothing, or would write the mask's mark into it. */
export function patchText(bytes: Buffer | null, edits: readonly Edit[] = []): string | null {
  if (
    !bytes ||
    !isUtf8(bytes) ||
    edits.some(({ search, replace }) => replace.includes(MASKED) && !search.includes(MASKED))
  )
    return null
  const patched = applyEditsToFile(bytes.toString(), edits)
  return patched === bytes.toString() ? null : patched
}

export class Prover {
  readonly #inTurn = pLimit(Math.max(2, availableParallelism() - 1))
  readonly #proofs = new Map<string, Promise<Proof>>()

  constructor(
    private readonly run: Run<Review>,
    private readonly input: ReviewInput,
    private readonly workspaces: Workspaces,
  ) {}

  #runFresh(
    script: string,
    tree: string | undefined,
    signal: AbortSignal,
    patched?: [string, string],
  ): Promise<RanCommand> {
    return this.#inTurn(async () => {
      await using workspace = await this.workspaces.open(tree)
      if (patched) (await workspace.shell.copy()).replaceFile(...patched)
      return await workspace.shell.run(script, OUTPUT_TOKENS, signal)
    })
  }

  /** Only a file that the copy has can be patched, so no installed dependency. */
  async #patch({ file, edits }: Claim): Promise<{ text: string; diff: string } | null> {
    await using workspace = await this.workspaces.open(this.input.tree)
    const { files, mask, shell } = workspace
    const isOwn = files.locate(file).place === file && !(await files.findFault(file)) && (await shell.hasFile(file))
    const text = isOwn ? patchText(files.bytes(file), edits) : null
    if (text === null) return null
    files.write(file, text)
    return { text, diff: files.patch(mask).replaceAll("\r\n", "\n") }
  }

  async #prove(claim: Claim, script: string, signal: AbortSignal): Promise<Proof> {
    const { tree, from } = this.input
    const twice = [this.#runFresh(script, tree, signal), this.#runFresh(script, tree, signal)] as const
    const [first, second, patch] = await allEnded([...twice, this.#patch(claim)])
    const { exit, output } = first.exit === 0 ? second : first
    const seen = { exit, output, diff: patch?.diff ?? "", base: null }
    if (first.exit === 0 || second.exit === 0) return { ...seen, result: exit === 0 ? "passes" : "flaky" }
    if (!patch) return { ...seen, result: "no_patch" }

    const mended = this.#runFresh(script, tree, signal, [claim.file, patch.text])
    const [patched, base] = await allEnded([mended, this.#runFresh(script, from, signal)])
    if (patched.exit !== 0) return { ...seen, result: "patch_fails" }
    return { ...seen, result: "proved", base: { exit: base.exit, output: base.output } }
  }

  /** Equal proofs are run once. */
  async addProof(claim: Claim): Promise<Claim> {
    const { file, script, edits } = claim
    const key = hashOf([file, script, edits], 12)
    const hasRoom = this.#proofs.has(key) || this.#proofs.size < MOST_PROOFS
    if (!this.input.prove || !script || Buffer.byteLength(script) > LONGEST_SCRIPT || !hasRoom) return claim
    const work = async (signal: AbortSignal) => ({
      kind: "proof" as const,
      ...(await this.#prove(claim, script, signal)),
    })
    const proof = this.#proofs.get(key) ?? this.run.step(`proof/${key}`, work).then(v.parser(Proof))
    this.#proofs.set(key, proof)
    return { ...claim, proof: await proof }
  }

  /** A proof that passes now shows its fault mended, and one that still holds shows it open. No model is asked about either. */
  async #runAgain(claim: Claim): Promise<Claim> {
    const { provedAs } = claim
    if (!provedAs || !needsRecheck(claim)) return claim
    const again = await this.addProof(claim)
    if (again.proof?.result === "passes") return { ...again, standing: "fixed" }
    return isProved(again) && claim.standing === "outdated" ? { ...again, standing: provedAs } : again
  }

  async runOpenProofs(issues: readonly Issue[]): Promise<Issue[]> {
    const runAll = async (issue: Issue): Promise<Issue[]> =>
      withClaims(issue, await allEnded(issue.claims.map((claim) => this.#runAgain(claim))))
    return (await allEnded(issues.map(runAll))).flat()
  }
}
