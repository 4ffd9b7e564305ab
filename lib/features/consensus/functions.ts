import * as v from "valibot"
import { LIMITS } from "../../base/limits.ts"
import { check, fields, Share, whole } from "../../base/schema.ts"
import { readRound } from "./read-round.ts"
import { readStance, readVote, type Stance } from "./read-side.ts"

/* The four consensus functions. This file is the package's `./consensus` export, so each checks its own input. */

export type { Stance }

const MESSAGE = 'expected {"agent_name": text, "content": text}'
const Message = v.object(
  {
    agent_name: v.pipe(v.string("expected text"), v.nonEmpty("must not be empty")),
    content: v.string("expected text"),
  },
  MESSAGE,
)
const messages = v.pipe(
  v.array(Message, 'expected a list of {"agent_name": text, "content": text}'),
  v.maxLength(LIMITS.messages, `more than the limit of ${LIMITS.messages} messages`),
)

export const MessagesInput = fields({ messages })
export const VotingInput = fields({ messages, threshold: v.optional(Share, 0.7) })
export const DeliberationInput = fields({
  messages,
  max_rounds: v.optional(whole(1, 100_000), 10),
  convergence_threshold: v.optional(Share, 0.85),
})

export type Message = v.InferOutput<typeof Message>

export interface Consensus {
  achieved: boolean
  agreement_ratio: number
  summary: string
}

/** Each agent's last readable answer. A Map, because an agent may be called `__proto__`. */
function latest<T>(said: readonly Message[], read: (content: string) => T | null | undefined): Map<string, T> {
  const answers = new Map<string, T>()
  for (const { agent_name, content } of said) {
    const answer = read(content)
    if (answer === null) answers.delete(agent_name)
    else if (answer !== undefined) answers.set(agent_name, answer)
  }
  return answers
}

const exact = (share: number): string => `${Number((share * 100).toFixed(2))}%`
const rounded = (share: number): string => `${(share * 100).toFixed(1)}%`
const result = (achieved: boolean): string => (achieved ? "ACHIEVED" : "NOT ACHIEVED")

export function extractVotes(input: v.InferInput<typeof MessagesInput>): Record<string, boolean> {
  return Object.fromEntries(latest(check(MessagesInput, input, "Bad input").messages, readVote))
}

export function extractStances(input: v.InferInput<typeof MessagesInput>): Record<string, Stance> {
  return Object.fromEntries(latest(check(MessagesInput, input, "Bad input").messages, readStance))
}

export function calculateVotingConsensus(
  input: v.InferInput<typeof VotingInput>,
): Consensus & { votes: Record<string, boolean> } {
  const { messages, threshold } = check(VotingInput, input, "Bad input")
  const votes = latest(messages, readVote)
  const backers = (side: boolean): string[] => [...votes].flatMap(([agent, vote]) => (vote === side ? [agent] : []))
  const [yes, no] = [backers(true), backers(false)]
  const ratio = votes.size ? yes.length / votes.size : 0
  const achieved = votes.size > 0 && ratio >= threshold
  const summary = [
    `Voting Consensus (threshold: ${exact(threshold)})`,
    `- Total votes: ${votes.size}`,
    `- Yes votes: ${yes.length}`,
    `- Agreement: ${rounded(ratio)}`,
    `- Result: ${result(achieved)}`,
    "\nVotes:",
    `- Yes (${yes.length}): ${yes.join(", ")}`,
    `- No (${no.length}): ${no.join(", ")}\n`,
  ].join("\n")
  return { achieved, agreement_ratio: ratio, summary, votes: Object.fromEntries(votes) }
}

/** A message that names no round is in the round after its agent's last. */
function byRound(said: readonly Message[]): [round: number, messages: Message[]][] {
  const reached = new Map<string, number>()
  const rounds = Map.groupBy(said, ({ agent_name, content }) => {
    const round = readRound(content) ?? (reached.get(agent_name) ?? 0) + 1
    reached.set(agent_name, round)
    return round
  })
  return [...rounds].sort(([a], [b]) => a - b)
}

export function calculateDeliberationConsensus(
  input: v.InferInput<typeof DeliberationInput>,
): Consensus & { convergence_history: number[]; rounds_count: number } {
  const { messages, max_rounds, convergence_threshold } = check(DeliberationInput, input, "Bad input")
  const pairs = (count: number): number => (count * (count - 1)) / 2
  // A stance stands until its agent changes it, so that a dissenter's silence makes no consensus.
  const stances = new Map<string, Stance>()
  const holders = { support: 0, oppose: 0, neutral: 0 }
  const rounds = byRound(messages)
    .slice(0, max_rounds)
    .map(([round, said]) => {
      for (const { agent_name, content } of said) {
        const [before, now] = [stances.get(agent_name), readStance(content)]
        if (now === undefined) continue
        if (before) holders[before]--
        if (now) holders[now]++
        if (now) stances.set(agent_name, now)
        else stances.delete(agent_name)
      }
      const agreeing = pairs(holders.support) + pairs(holders.oppose) + pairs(holders.neutral)
      return { round, convergence: stances.size > 1 ? agreeing / pairs(stances.size) : 0 }
    })
  const ratio = rounds.at(-1)?.convergence ?? 0
  const achieved = stances.size > 1 && ratio >= convergence_threshold
  const summary = [
    "Deliberation Consensus",
    `- Max Rounds: ${max_rounds}`,
    `- Convergence Threshold: ${exact(convergence_threshold)}`,
    `- Final Convergence: ${rounded(ratio)}`,
    `- Result: ${result(achieved)}`,
    "\nRound Progress:",
    ...rounds.map(({ round, convergence }) => `- Round ${round}: ${rounded(convergence)} convergence`),
    achieved ? "" : "\nNote: Max rounds reached without convergence.\n",
  ].join("\n")
  return {
    achieved,
    agreement_ratio: ratio,
    summary,
    convergence_history: rounds.map(({ convergence }) => convergence),
    rounds_count: rounds.length,
  }
}
