import * as v from "valibot"
import { fields } from "../rules/check.ts"
import * as rules from "../rules/consensus.ts"
import { LIMITS } from "../rules/limits.ts"
import { messageOf, Refusal, unknownChoice } from "../rules/refusal.ts"
import { jsonText } from "../views/text.ts"
import { action } from "./action.ts"

interface ConsensusFunction {
  description: string
  schema: v.GenericSchema
  call(input: unknown): object
}

/** Each function checks its own input, so it may be handed anything. */
function entry(description: string, schema: v.GenericSchema, call: (input: never) => object): ConsensusFunction {
  return { description, schema, call: (input) => call(input as never) }
}

export const FUNCTIONS: ReadonlyMap<string, ConsensusFunction> = new Map(
  Object.entries({
    calculateVotingConsensus: entry(
      "Whether the share of yes votes in agents' messages reaches a threshold.",
      rules.VotingInput,
      rules.calculateVotingConsensus,
    ),
    calculateDeliberationConsensus: entry(
      "How far agents' stances converge, round by round.",
      rules.DeliberationInput,
      rules.calculateDeliberationConsensus,
    ),
    extractVotes: entry("Each agent's last yes or no vote.", rules.MessagesInput, rules.extractVotes),
    extractStances: entry(
      "Each agent's last stance: support, oppose or neutral.",
      rules.MessagesInput,
      rules.extractStances,
    ),
  }),
)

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

function parsed(source: string): unknown {
  if (source.length > LIMITS.consensusChars) throw overLimit()
  try {
    // In a chat the shell's quotes around the JSON are still there.
    return JSON.parse(source.trim().replace(/^'(.*)'$/s, "$1"))
  } catch (error) {
    throw new Refusal(`Bad input: ${messageOf(error)}. ${SHAPE}`)
  }
}

export const consensus = action(fields({ text: v.optional(v.string(), "") }), async ({ text }, { caller }) => {
  const name = /\S*/.exec(text.trim())?.[0] ?? ""
  const known = FUNCTIONS.get(name)
  if (!name)
    throw new Refusal(`Name a function, then give its JSON. The functions are: ${[...FUNCTIONS.keys()].join(", ")}.`)
  if (!known) throw unknownChoice("function", name.slice(0, 80), [...FUNCTIONS.keys()])
  const source = text.trim().slice(name.length).trim()
  const answer = jsonText(known.call(parsed(source === "-" && caller === "shell" ? await readStandardInput() : source)))
  return { text: caller === "chat" ? `\`\`\`json\n${answer}\`\`\`\n` : answer }
})
