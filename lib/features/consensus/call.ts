import type * as v from "valibot"
import { LIMITS } from "../../base/limits.ts"
import { messageOf, Refusal, unknownChoice } from "../../base/refusal.ts"
import { jsonText } from "../../base/text.ts"
import type { Command, Context, Reply } from "../../commands/command.ts"
import * as rules from "./functions.ts"
import type { ConsensusCall } from "./index.ts"

/** Each function checks its own input, so it may be handed anything. Users call it by its name in the source. */
const FUNCTIONS: [call: (input: never) => object, schema: v.GenericSchema, description: string][] = [
  [
    rules.calculateVotingConsensus,
    rules.VotingInput,
    "Whether the share of yes votes in agents' messages reaches a threshold.",
  ],
  [rules.calculateDeliberationConsensus, rules.DeliberationInput, "How far agents' stances converge, round by round."],
  [rules.extractVotes, rules.MessagesInput, "Each agent's last yes or no vote."],
  [rules.extractStances, rules.MessagesInput, "Each agent's last stance: support, oppose or neutral."],
]

const SHAPE =
  'Expected JSON such as {"messages": [{"agent_name": "a", "content": "vote: yes"}]}. In a shell, - reads it from standard input.'

const overLimit = (): Refusal => new Refusal(`The input is over the limit of ${LIMITS.consensusChars / 2 ** 20} MiB.`)

/** Stops at the limit, so that a huge or endless input cannot fill the memory. */
async function readStandardInput(): Promise<string> {
  const chunks: Uint8Array[] = []
  let bytes = 0
  for await (const chunk of Bun.stdin.stream()) {
    bytes += chunk.length
    if (bytes > LIMITS.consensusChars) throw overLimit()
    chunks.push(chunk)
  }
  return new TextDecoder().decode(Buffer.concat(chunks))
}

function parseInput(source: string): unknown {
  if (source.length > LIMITS.consensusChars) throw overLimit()
  try {
    // In a chat the shell's quotes around the JSON are still there.
    return JSON.parse(source.trim().replace(/^'(.*)'$/s, "$1"))
  } catch (error) {
    throw new Refusal(`Bad input: ${messageOf(error)}. ${SHAPE}`)
  }
}

export async function callFunction({ text }: ConsensusCall, { caller }: Context): Promise<Reply> {
  const name = /\S*/.exec(text.trim())?.[0] ?? ""
  const names = FUNCTIONS.map(([call]) => call.name)
  const [call] = FUNCTIONS[names.indexOf(name)] ?? []
  if (!name) throw new Refusal(`Name a function, then give its JSON. The functions are: ${names.join(", ")}.`)
  if (!call) throw unknownChoice("function", name.slice(0, 80), names)
  const source = text.trim().slice(name.length).trim()
  const input = parseInput(source === "-" && caller === "shell" ? await readStandardInput() : source)
  const answer = jsonText(call(input as never))
  return { text: caller === "chat" ? `\`\`\`json\n${answer}\`\`\`\n` : answer, isVerbatim: true }
}

export const functionCommands = FUNCTIONS.map(
  ([call, schema, description]): Command => ({
    summary: description,
    mcp: { name: call.name, description },
    args: {},
    schema,
    run: async (input) => ({ text: jsonText(call(input as never)) }),
  }),
)
