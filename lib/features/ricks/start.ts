import { Refusal } from "../../base/refusal.ts"
import { conversationFor } from "../../commands/chat-input.ts"
import type { Context, Reply } from "../../commands/command.ts"
import { commonInput } from "../../commands/common-input.ts"
import { launchNew } from "../../commands/launch.ts"
import { historyBudget, openEnvironment, plainSeat } from "../../engine/index.ts"
import type { RicksCall } from "./index.ts"
import { ricksProtocol } from "./protocol.ts"
import type { RicksInput } from "./schema.ts"
import { RICKS_SETTINGS } from "./settings.ts"

const RECENT_TOKENS = 8000

/** "setup", alone or before a shortcut or the template. A task may begin with the word too, as in "setup a CI pipeline". */
const SETUP =
  /^setup\b[.:]?(?=[ \t]*\r?\n|\s*-\s?\[|(?:\s+\S+){0,2}\s*$|\s+--global\b|(?:\s+toggle)?(?:\s+[^\s/]+\/\S+)+\s*$|\s+(?:reasoning|max|hide|save)(?: +\S+){2,3}\s*$|\s+(?:(?:de)?select|toggle|reasoning|max|strategy|order|timeout|hide|save)\b.{0,300}\n)/i

export async function startRicks(
  { task, models, rounds, files, verbose }: RicksCall,
  context: Context,
): Promise<Reply> {
  const [setup] = (context.caller !== "tool" && SETUP.exec(task)) || []
  if (setup) return context.registry.verb("setup").run({ scope: "ricks", text: task.slice(setup.length) }, context)

  const environment = await openEnvironment(context, "ricks")
  const { roster, settings } = environment
  const { order, strategy, max_rounds, hide_rounds, models: selected } = RICKS_SETTINGS.read(settings).ricks
  if (selected?.length === 0 && !models) throw new Refusal("No reviewer is selected. Choose some with `@ricks setup`.")
  const seats = roster
    .seats(models, selected ?? settings.models)
    .map((chain, index) => plainSeat(`reviewer-${index + 1}`, chain))
  const judge = plainSeat("drafter", roster.chat())
  const common = await commonInput(environment, ricksProtocol, { topic: task, files, seats, judge })
  // The tool takes no context, so its drafter gets the chat, with the work that was done in it.
  const tokens = Math.min(RECENT_TOKENS, historyBudget(common, common.judge))
  const chat = context.caller === "tool" ? await conversationFor(environment, tokens) : null
  const input: RicksInput = {
    ...common,
    chat: chat?.text ? { ...chat, isForOneTurn: true } : common.chat,
    order,
    strategy,
    rounds: rounds ?? max_rounds,
    reopened: [],
    authorApproves: true,
    hideRounds: hide_rounds,
  }
  return launchNew(environment, ricksProtocol, input, { verbose })
}
