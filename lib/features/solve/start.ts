import { join } from "node:path"
import { isRepository } from "../../base/project.ts"
import { messageOf, Refusal } from "../../base/refusal.ts"
import { firstFew } from "../../base/text.ts"
import { type Context, EXIT, type Reply } from "../../commands/command.ts"
import { commonInput } from "../../commands/common-input.ts"
import { findCurrentPlan } from "../../commands/latest-plan.ts"
import { launch } from "../../commands/launch.ts"
import type { RunEnvironment, RunResult, StartedRun } from "../../engine/index.ts"
import { openEnvironment, plainSeat, seatsByStem, startRun, validateInput } from "../../engine/index.ts"
import type { Seat } from "../../log/input.ts"
import type { Sandbox } from "../../workspace/sandbox/sandbox.ts"
import { snapshotWorkTree } from "../../workspace/snapshot.ts"
import { patchProject } from "../../workspace/write.ts"
import { applyCandidate } from "./apply.ts"
import type { SolveCall } from "./index.ts"
import { solveProtocol } from "./protocol.ts"
import type { Solve, SolveInput, TestRun } from "./schema.ts"
import { findUsualCommand, refuseUnusable, runTests } from "./testing/command.ts"

const NOT_RUN: TestRun = { exit: 0, output: "", counts: null }

function chooseCommand({ context, settings, roster, mask }: RunEnvironment, given: string | undefined): string {
  const named = given ?? settings.sandbox.test
  const command = named ?? findUsualCommand(context.project.root, context.env)
  if (!command)
    throw new Refusal('No test command was found. Name one, as in --test "make check", or set `sandbox.test`.')
  if (mask.find(command).length)
    throw new Refusal("The test command holds a credential, which cannot be logged. Put the command in a script.")
  if (!named || context.runFlags?.dryRun) {
    const source = named ? "" : ", this project's usual one. --test or `sandbox.test` names another"
    roster.notices.add(`The test command is \`${command}\`${source}.`)
  }
  return command
}

function seatWorkers({ roster, catalog }: RunEnvironment, names: readonly string[] | undefined): Seat[] {
  const hasTools = ({ models: [{ id }] }: Seat): boolean =>
    !catalog.models.some((model) => model.id === id && !model.usesTools)
  const all = seatsByStem(roster, names)
  for (const { models } of all.filter((seat) => !hasTools(seat)))
    roster.notices.add(`${models[0].id} has no tools, so it was left out.`)
  if (!all.some(hasTools)) throw new Refusal("`solve` needs a model that has tools, and none of these has.")
  return all.filter(hasTools)
}

async function takeSnapshot({ context, seatGuard, roster }: RunEnvironment): Promise<string> {
  const { root } = context.project
  const isOwnOutput = (path: string): boolean => seatGuard.nameFault(join(root, path)) !== undefined
  const isWithheld = (path: string): boolean => seatGuard.fault(join(root, path)) !== undefined
  const { tree, unstored } = await snapshotWorkTree(root, { isOwnOutput, isWithheld, keepsStaged: false })
  const missed = unstored.filter((path) => !isRepository(join(root, path)) && !isWithheld(path))
  if (missed.length) roster.notices.add(`Your changes to ${firstFew(missed, 5)} are too large for the copies.`)
  return tree
}

async function runBaseline(
  environment: RunEnvironment,
  sandbox: Sandbox,
  { tree, command }: SolveInput,
): Promise<TestRun> {
  await sandbox.check()
  await using workspace = await environment.workspaces.withSandbox(sandbox).open(tree)
  const baseline = await runTests(workspace, command, environment.context.signal)
  refuseUnusable(command, baseline, await workspace.shell.listLeftOut())
  return baseline
}

async function applyWinner({ seatGuard }: RunEnvironment, { state }: RunResult<Solve>): Promise<string[]> {
  const { files, blocks } = await applyCandidate(state, undefined, seatGuard.project.root)
  await patchProject(seatGuard, files)
  return blocks.flatMap((block) => ("text" in block ? block.text : []))
}

export async function startSolve(
  { task, test, apply, models, files, verbose }: SolveCall,
  context: Context,
): Promise<Reply> {
  const { root } = context.project
  if (context.isModelsShell) throw new Refusal("Only the user can start a solve, with `/moot solve`.")
  if (!isRepository(root))
    throw new Refusal("`solve` keeps its patches in git, so it needs a repository. Run `git init` first.")
  const environment = await openEnvironment(context, "solve")
  const { roster } = environment
  const command = chooseCommand(environment, test)
  const plan = findCurrentPlan(environment)?.place
  if (plan) roster.notices.add(`The seats got the latest plan, ${plan}. --no-chat leaves it out.`)
  const seating = { seats: seatWorkers(environment, models), judge: plainSeat("judge", roster.judge()) }
  const tree = await takeSnapshot(environment)
  const given = { topic: task, files, presetFiles: plan ? [join(root, plan)] : [], tree, prove: true, ...seating }
  const seed = crypto.getRandomValues(new Uint32Array(1))[0] ?? 0
  const input: SolveInput = {
    ...(await commonInput(environment, solveProtocol, given)),
    tree,
    command,
    baseline: NOT_RUN,
    seed,
  }
  // The run takes this sandbox over, since writing a large project's files a second time takes many seconds.
  await using untilStarted = new AsyncDisposableStack()
  const sandbox = untilStarted.use(environment.openSandbox(solveProtocol.overrides?.(environment.settings)))
  if (!context.runFlags?.dryRun) {
    // What can be refused at once must not wait for the tests.
    validateInput(input, environment)
    input.baseline = await runBaseline(environment, sandbox, input)
  }

  let isUnapplied = false
  const applyIfSolved = async (result: RunResult<Solve>): Promise<RunResult> => {
    if (!apply || result.state.ending?.outcome !== "solved") return result
    const said = await applyWinner(environment, result).catch((error: unknown) => {
      isUnapplied = true
      return [`The winner was not applied. ${messageOf(error)}`]
    })
    return { ...result, remarks: [...result.remarks, ...said] }
  }
  const start = (): StartedRun => {
    const { state, result } = startRun({ ...environment, openSandbox: () => sandbox }, solveProtocol, input)
    untilStarted.move()
    return { state, result: result.then(applyIfSolved) }
  }
  const reply = await launch(environment, { protocol: solveProtocol, input }, start, verbose)
  return isUnapplied ? { ...reply, exit: EXIT.refused } : reply
}
