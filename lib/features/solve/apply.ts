import { Refusal } from "../../base/refusal.ts"
import { firstFew } from "../../base/text.ts"
import type { Patched } from "../../engine/index.ts"
import type { RunState } from "../../log/fold.ts"
import { line } from "../../render/blocks.ts"
import { mergeIntoProject } from "./files/merge.ts"
import { Original } from "./files/original.ts"
import { dropsOwnTests, failsOwnTests, findCandidate, findResult, type Solve } from "./schema.ts"
import { Halves } from "./testing/halves.ts"
import { describeStatus } from "./words.ts"

const FILES_SHOWN = 10

/** `moot apply [n]`: the winner, or the candidate with that number. */
export async function applyCandidate(run: RunState<Solve>, choice: string | undefined, root: string): Promise<Patched> {
  const { rows = [], winner } = findResult(run) ?? {}
  const row = choice
    ? rows.find((_, index) => String(index + 1) === choice.replace(/^#/, ""))
    : rows.find(({ seat }) => seat === winner)
  if (!row) {
    const fault = choice ? `has no candidate ${choice}` : "has no winner"
    throw new Refusal(`Run ${run.id} ${fault}. Name a candidate by its number, from 1 to ${rows.length}.`)
  }
  const candidate = findCandidate(run, row)
  const name = `candidate ${rows.indexOf(row) + 1} of run ${run.id}`
  if (!candidate?.changes.length) throw new Refusal(`There is no patch in ${name}.`)

  const original = await Original.open(root, run.input.tree)
  const whole = await original.load(candidate.changes)
  const dropsTests = dropsOwnTests(row)
  const patch = dropsTests ? await (await Halves.open(original, run.input.command)).combine(whole, new Map()) : whole
  const files = await mergeIntoProject(original, patch)
  if (files.length === 0) throw new Refusal(`Your files have ${name} already. Nothing was changed.`)
  const nameAll = (areDeleted: boolean): string =>
    firstFew(
      files.flatMap(([place, file]) => (!file === areDeleted ? place : [])),
      FILES_SHOWN,
    )
  const said = [
    `Applied ${name} (${candidate.model}), and staged nothing.`,
    ...(nameAll(false) ? [`Written: ${nameAll(false)}`] : []),
    ...(nameAll(true) ? [`Deleted: ${nameAll(true)}`] : []),
    ...(row.status === "passed" ? [] : [`It is no plain pass: it ${describeStatus(row)}.`]),
    ...(failsOwnTests(row) ? [`Its own tests fail on it${dropsTests ? ", and were left out" : ""}.`] : []),
  ]
  return { files, blocks: said.map(line) }
}
