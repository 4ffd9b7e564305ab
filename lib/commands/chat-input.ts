import { shortName, slug } from "../base/names.ts"
import { withoutControls } from "../base/text.ts"
import { clip, roomBeside, tokensOf } from "../base/tokens.ts"
import { type LoadedRun, materials, type RunEnvironment, RunStore } from "../engine/index.ts"
import { withoutClosedFiles } from "../inputs/chat-filter.ts"
import { type ChatMessage, commandLineOf, isSpoken, pickCommands, pruned } from "../inputs/conversation.ts"
import { type Chat, type CommonInput, everySeat } from "../log/input.ts"
import { verdictOf } from "../render/view.ts"

/* What a run gets of the chat that it was typed in. */

const MOST_CONCLUSIONS = 3
const RECENT_RUNS = 20
const QUESTION_TOKENS = 150
/** Of the chat's budget, for the commands and for the conclusions each. */
const SHARE = 1 / 3
const SHORTEST_TOKENS = 60

/** The chat so far, within `tokens`, without what seats may not read. */
export async function conversationFor(
  { host, seatGuard, mask }: RunEnvironment,
  tokens: number,
  isWanted: (message: ChatMessage) => boolean = () => true,
): Promise<Chat> {
  const history = await withoutClosedFiles(await host.history(), seatGuard)
  return pruned(history.filter(isWanted), tokens, (text) => mask.apply(text))
}

/** The newest text may take two thirds of the room, and each older one as much of what is left. */
function fitNewestFirst(texts: readonly string[], tokens: number): string[] {
  const kept: string[] = []
  for (const [index, text] of texts.toReversed().entries()) {
    const room = (tokens - tokensOf(kept)) * (index === texts.length - 1 ? 1 : 2 / 3)
    if (room < SHORTEST_TOKENS) break
    kept.unshift(clip(text, room))
  }
  return kept
}

/** Models defer to a peer that is named. A name that the question itself has is its subject, and stays. */
function describeConclusion(run: LoadedRun): string {
  const { topic } = run.input
  const ids = everySeat(run.input).flatMap(({ models }) => models.map(({ id }) => id))
  const names = ids
    .flatMap((id) => [id, shortName(id), slug(shortName(id))])
    .filter((name) => name && !topic.toLowerCase().includes(name.toLowerCase()))
    .sort((a, b) => b.length - a.length)
  const pattern = new RegExp(`(?<![\\w-])(?:${names.map(RegExp.escape).join("|")})(?:-\\d)?(?![\\w-])`, "gi")
  const verdict = verdictOf(run) ?? ""
  return `The question: ${clip(topic, QUESTION_TOKENS)}\n\n${names.length ? verdict.replace(pattern, "[a model]") : verdict}`
}

function listConclusions({ context, protocols, host }: RunEnvironment): string[] {
  using runs = new RunStore(context.project.root, protocols)
  const earlier = runs
    .readable(host.chat ? runs.log.ofChat(host.chat).slice(0, RECENT_RUNS) : [])
    .filter((run) => !run.foreign && !run.protocol.isQuiet?.(run.input) && verdictOf(run))
  return [...earlier.take(MOST_CONCLUSIONS)].map(describeConclusion).reverse()
}

/** What came before a typed command. It takes at most half of the smallest seat's room. */
export async function chatFor(
  environment: RunEnvironment,
  input: CommonInput,
  withConclusions: boolean,
): Promise<Chat | undefined> {
  const { context, settings, host, seatGuard, mask } = environment
  if (context.caller !== "chat" || context.runFlags?.noChat || settings.chat_tokens === 0) return undefined
  const rooms = [...input.seats, input.judge].map(({ window }) => roomBeside(window, materials(input)) / 2)
  const tokens = Math.max(100, Math.min(settings.chat_tokens, ...rooms))
  const whole = await host.history()
  const history = await withoutClosedFiles(whole, seatGuard)
  // They are picked before the filter, which takes the line out of a command that it withholds.
  const picked = pickCommands(whole).flatMap((message) => history[whole.indexOf(message)] ?? [])
  const transcribe = ({ call, text, shell }: ChatMessage): string =>
    mask.apply(
      `$ ${commandLineOf(call)}\n${withoutControls(text).trimEnd()}\n[${shell === "failed" ? "it failed" : "the user ran it"}]`,
    )
  const commands = fitNewestFirst(picked.map(transcribe), tokens * SHARE)
  const conclusions = fitNewestFirst(withConclusions ? listConclusions(environment) : [], tokens * SHARE)
  const chat = pruned(history.filter(isSpoken), tokens - tokensOf([...commands, ...conclusions]), (text) =>
    mask.apply(text),
  )
  return chat.messages + commands.length + conclusions.length ? { ...chat, commands, conclusions } : undefined
}
