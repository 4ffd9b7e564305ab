import { clip } from "../../../base/tokens.ts"
import type { Block } from "../../../render/blocks.ts"
import { code, line } from "../../../render/blocks.ts"
import { describeExit } from "../../../render/commands.ts"
import type { Claim, Proof } from "../findings/schema.ts"

/* A finding's proof, for the reader of a result and for models. */

type WithProof = Pick<Claim, "script" | "proof">

const NOT_PROVED: Record<Exclude<Proof["result"], "proved">, string> = {
  passes: "its script passes on the change",
  flaky: "its script failed once and passed once",
  no_patch: "its script fails, but it has no patch that fits the file",
  patch_fails: "its script fails, and still fails with its patch",
  not_run: "its script was not run, since it holds a masked value or a NUL, or is too long",
}

function describeBase({ base }: Proof): string {
  return base?.exit === 0
    ? "Before the change it passes."
    : "Before the change it fails too, so either the fault is older or the script needs the new code."
}

export function describeProof({ script, proof }: WithProof): string {
  if (!proof) return ""
  const { exit, output, diff, base } = proof
  const before =
    base?.output && base.exit !== 0 ? ` There it gave (${describeExit(base.exit)}):\n${clip(base.output, 200)}` : ""
  return [
    `The script:\n${script}`,
    `Its output on the change (${describeExit(exit)}):\n${output}`,
    `The patch, with which it passes:\n${diff}`,
    describeBase(proof) + before,
  ].join("\n\n")
}

/** `next` says how to apply the patch, where that is advised. */
export function proofBlocks({ script = "", proof }: WithProof, next: string): Block[] {
  if (!proof) return []
  if (proof.result !== "proved") return [line(`Not proved: ${NOT_PROVED[proof.result]}.`)]
  return [
    line(`This script fails on the change, twice (${describeExit(proof.exit)}). ${describeBase(proof)}`),
    code("sh", script),
    ...(proof.output ? [line("Its output:"), code("", proof.output)] : []),
    line(`It passes with this patch. ${next}`.trim()),
    code("diff", proof.diff),
  ]
}
