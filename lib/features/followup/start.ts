import { LIMITS } from "../../base/limits.ts"
import { Refusal } from "../../base/refusal.ts"
import type { Context, Reply } from "../../commands/command.ts"
import { commonInput } from "../../commands/common-input.ts"
import { launchNew } from "../../commands/launch.ts"
import type { LoadedRun, Recap, RunEnvironment, RunStore } from "../../engine/index.ts"
import { onOwnModels, openEnvironment, openRuns, recapCommands } from "../../engine/index.ts"
import { listCommands, textOf } from "../../log/fold.ts"
import type { CommonInput, Seat } from "../../log/input.ts"
import { statusOf } from "../../log/owner.ts"
import { verdictOf } from "../../render/view.ts"
import type { FollowupCall } from "./index.ts"
import { followupProtocol, labelSeat } from "./protocol.ts"

const RECENT_RUNS = 200

/** Where the user names no run, they mean the latest that they asked for: in this chat, or else anywhere. */
function findParent(runs: RunStore, name: string | undefined, chat: string | null): LoadedRun {
  if (name) return runs.read(name)
  const ids = [...(chat ? runs.log.ofChat(chat) : []), ...runs.log.ids(RECENT_RUNS)]
  return runs.readable(ids).find(({ protocol, input }) => !protocol.isQuiet?.(input)) ?? runs.read("last")
}

/** The seats that took part, on models that this user has. */
function reseatParent(parent: LoadedRun, { roster, catalog }: RunEnvironment): Pick<CommonInput, "seats" | "judge"> {
  const { seats, standby = [], judge } = parent.input
  const usable = (seat: Seat): Seat => {
    const isConnected = seat.models.some((model) => catalog.models.some(({ id }) => id === model.id))
    const own = parent.foreign ? onOwnModels(roster, seat) : isConnected ? seat : null
    if (own) return own
    throw new Refusal(
      `The seat ${seat.name} of run ${parent.id} uses ${seat.models[0].id}, which is not among your models.`,
    )
  }
  const spoke = new Set([...parent.turns.values()].map(({ seat }) => seat))
  const all = [...seats, ...standby.filter(({ name }) => spoke.has(name))]
  if (all.length > LIMITS.models) throw new Refusal(`Run ${parent.id} has more seats than a run may have.`)
  return { seats: all.map(usable), judge: usable(judge) }
}

function recapParent(parent: LoadedRun, seats: readonly Seat[]): Recap[] {
  const { input, protocol, turns, ending } = parent
  const argued = [...turns.values()].flatMap(({ key, seat, round, outcome }): Recap[] => {
    const isArgument = outcome?.ok && key !== ending?.result && seats.some(({ name }) => name === seat)
    const attributes = { by: labelSeat(input, seat), round: String(round) }
    return isArgument ? [{ tag: "argument", text: outcome.text, attributes }] : []
  })
  // The verdict stands last, since the oldest texts are the first to be compressed.
  const verdict = `The question: ${input.topic}\n\n${verdictOf(parent) ?? ""}`
  return [
    ...(protocol.recap?.(parent) ?? []),
    ...argued,
    // An imported log is only its sender's word for what was run.
    ...recapCommands(parent.foreign ? [] : [...turns.values()].map((turn) => ({ commands: listCommands(turn) }))),
    { tag: "earlier-verdict", text: verdict, attributes: { outcome: ending?.outcome ?? "" } },
  ]
}

/** What the parent's seats saw, with what the user brings now. A file that is attached again replaces its older text. */
function inheritMaterials(input: CommonInput, parent: LoadedRun, noChat: boolean): CommonInput {
  const { files, images = [], chat, context, notes, research, instructions } = parent.input
  const brief = textOf(parent, `research/${parent.input.researcher?.name}`) ?? research
  return {
    ...input,
    files: [...files.filter(({ path }) => !input.files.some((file) => file.path === path)), ...input.files],
    images: [
      ...images.filter(({ data }) => !input.images?.some((image) => image.data === data)),
      ...(input.images ?? []),
    ],
    chat: input.chat ?? (noChat || chat?.isForOneTurn ? undefined : chat),
    context,
    notes,
    research: brief,
    // A review's instructions are those from before its change.
    instructions,
    tools: parent.foreign ? "never" : input.tools,
  }
}

export async function startFollowup(
  { question, run, files, prove, verbose }: FollowupCall,
  context: Context,
): Promise<Reply> {
  using runs = await openRuns(context)
  // A run that does not exist is refused before a shell starts OpenCode.
  runs.log.resolve(run ?? "last")
  const parent = findParent(runs, run, context.host().chat)
  if (!parent.ending)
    throw new Refusal(
      `Run ${parent.id} is ${statusOf(parent)}, and only a finished run can be followed up. Name one with --run.`,
    )
  if (prove && parent.foreign)
    throw new Refusal(`Run ${parent.id} is from another machine, so its seats cannot run code here.`)
  const environment = await openEnvironment(context, parent.protocol.settings)
  const seating = reseatParent(parent, environment)
  const tree = parent.foreign ? undefined : parent.input.tree
  const mayRun = prove ?? (environment.settings.prove && !parent.foreign)
  const common = await commonInput(environment, followupProtocol, {
    topic: question,
    files,
    tree,
    prove: mayRun,
    withoutConclusions: true,
    ...seating,
  })
  const inherited = inheritMaterials(common, parent, context.runFlags?.noChat === true)
  const input = { ...inherited, follows: parent.id, earlier: recapParent(parent, seating.seats) }
  return await launchNew(environment, followupProtocol, input, { verbose })
}
