import { firstFew, oneLine } from "../../base/text.ts"
import { clip, newestThatFit, roomBeside, tokensOf } from "../../base/tokens.ts"
import type { Run, SharedQuorum, TurnRequest, Work } from "../../engine/index.ts"
import { request, tagged } from "../../engine/index.ts"
import { isKind } from "../../log/fold.ts"
import type { Seat } from "../../log/input.ts"
import { editTool } from "../../tools/edit.ts"
import { READ_TOOLS } from "../../tools/index.ts"
import { runTool } from "../../tools/run.ts"
import type { PluginTool } from "../../tools/tool.ts"
import { writeTool } from "../../tools/write.ts"
import type { Guard } from "../../workspace/guard.ts"
import type { Workspace } from "../../workspace/workspace.ts"
import { Mirror } from "./files/mirror.ts"
import type { Original } from "./files/original.ts"
import * as prompts from "./prompts.ts"
import type { Candidate, Progress, Solve, SolveInput } from "./schema.ts"

/* One seat's work. A turn ends after 40 steps, or when the window is full, and the next begins from the patch so far. */

export const MOST_TURNS = 6
const STEP_TOKENS = { one: 1500, all: 6000 }
const EARLIER_STEPS = 40
const LEFT_OUT_KEPT = 20

const mirrors = new WeakMap<Workspace, Mirror>()

/** The tool, with the seat's two views of its files brought together first. */
function mirrored<Input>(
  tool: PluginTool<Input>,
  prepare: (mirror: Mirror, input: Input) => Promise<void>,
): PluginTool<Input> {
  return {
    ...tool,
    run(input, workspace, signal) {
      const mirror = mirrors.get(workspace) as Mirror
      return mirror.inTurn(async () => {
        const told = new Set(mirror.leftOut)
        await prepare(mirror, input)
        const result = await tool.run(input, workspace, signal)
        const news = mirror.leftOut.filter((entry) => !told.has(entry))
        const remark = workspace.mask.apply(`\n(Your patch cannot hold these changes. ${firstFew(news, 5)})`)
        return news.length ? { ...result, text: result.text + remark } : result
      })
    },
  }
}

async function prepareToWrite(mirror: Mirror, { path }: { path: string }): Promise<void> {
  await mirror.catchUp()
  await mirror.checkWritable(path)
}

const TOOLS: PluginTool[] = [
  ...READ_TOOLS.map((tool) => mirrored(tool, (mirror) => mirror.catchUp())),
  mirrored(editTool, prepareToWrite),
  mirrored(writeTool, prepareToWrite),
  mirrored(runTool, (mirror) => mirror.beforeCommand()),
]

/** The newest steps with their results, and before them only what was asked. */
function recountSteps(gathered: readonly string[]): string {
  const steps = gathered.map((step) => clip(step, STEP_TOKENS.one))
  const split = steps.length - newestThatFit(steps, STEP_TOKENS.all, tokensOf)
  const earlier = steps.slice(0, split).map((step) => oneLine(step.split("\n", 1)[0] ?? "", 150))
  return [...earlier.slice(-EARLIER_STEPS), ...steps.slice(split)].join("\n")
}

export interface Workshop {
  run: Run<Solve>
  input: SolveInput
  original: Original
  guard: Guard
}

function createWork({ original, guard }: Workshop, before: Candidate | null): Work {
  return {
    async restore(workspace) {
      const { files, mask } = workspace
      mirrors.set(workspace, new Mirror(workspace, original, guard))
      const changes = before?.changes ?? []
      for (const [place, file] of await original.load(changes)) files.edits.set(place, file)
      // After a resume the mask has yet to learn the credentials that these edits may have parted from their names.
      files.patch(mask)
      mask.rememberMasked()
    },
    save(workspace, { isFinished, gathered }) {
      const mirror = mirrors.get(workspace) as Mirror
      return mirror.inTurn(async (): Promise<Progress> => {
        await mirror.catchUp()
        const leftOut = mirror.leftOut.slice(0, LEFT_OUT_KEPT).map((entry) => workspace.mask.apply(entry))
        const steps = isFinished ? "" : recountSteps(gathered)
        return { kind: "progress", changes: await original.store(mirror.edits), leftOut, isFinished, steps }
      })
    },
  }
}

export interface Assignment {
  seat: Seat
  round: number
  /** In a second try: its first patch, and what it is told of that. */
  earlier?: { candidate: Candidate; failures: string[] } | undefined
}

function requestWork(workshop: Workshop, { seat, round, earlier }: Assignment, before: Candidate | null): TurnRequest {
  const { input } = workshop
  const opening = [...prompts.showBaseline(input), ...(earlier ? [...earlier.failures, prompts.TRY_AGAIN] : [])]
  const plan = { phase: "work", round, role: "worker", access: "opening", checksCitations: false } as const
  const bare = request(input, seat, { ...plan, prompt: opening })
  // Half of the room is left for this turn's own steps.
  const share = Math.min(input.budget, roomBeside(seat.window, [bare.system, ...bare.prompt]) / 4)
  const resumed = [
    ...(before?.patch ? tagged("your-patch", clip(before.patch, share)) : []),
    ...(before?.steps ? [...tagged("your-last-steps", clip(before.steps, share)), prompts.GO_ON] : []),
  ]
  const prompt = [...bare.prompt, ...resumed, prompts.IMPLEMENT]
  return { ...bare, prompt, tools: TOOLS, readsInFull: true, work: createWork(workshop, before) }
}

/** A seat that uses up its turns hands in what it has. One whose model fails hands in nothing, and this gives its turn's key. */
export async function implement(
  workshop: Workshop,
  assignment: Assignment,
  shared: SharedQuorum,
): Promise<Candidate | string> {
  const { seat, round, earlier } = assignment
  let before = earlier?.candidate ?? null
  try {
    for (let nth = 1; ; nth++) {
      const asked = requestWork(workshop, assignment, before)
      const [result] = await workshop.run.turns(`work/${round}/${nth}`, [asked], { need: 1, shared })
      if (!result?.ok || !isKind(result.reading, "progress")) return result?.key ?? ""
      const { key: turn, model, text, patch = "" } = result
      before = { ...result.reading, seat: seat.name, turn, model: model.id, text, patch }
      if (before.isFinished || nth === MOST_TURNS) break
    }
    shared.succeed()
    return before
  } finally {
    shared.giveUp(seat.name)
  }
}
