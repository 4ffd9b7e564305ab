import type { Poll, Standing } from "./schema.ts"

/* Seats say that two positions are the same by voting for both. Such positions are shown as one. */

/** For each position that is only another wording, the letter of the one that it joins. */
function joinsIn({ choices, standings }: Poll): Map<string, string> {
  const backersOf = (letter: string): Standing[] => standings.filter(({ votes }) => votes.includes(letter))
  const strongestFirst = choices.map(({ letter }) => letter).sort((a, b) => backersOf(b).length - backersOf(a).length)
  const joins = new Map<string, string>()
  for (const [index, letter] of strongestFirst.entries()) {
    const backers = backersOf(letter)
    const same = strongestFirst
      .slice(0, index)
      .find((other) => !joins.has(other) && backers.every(({ votes }) => votes.includes(other)))
    if (same && backers.length) joins.set(letter, same)
  }
  return joins
}

/** The polls with one choice for each position, as the last of them has it. No seat's backing changes by that. */
export function withSamePositionsJoined<Each extends Poll>(polls: readonly Each[]): Each[] {
  const last = polls.at(-1)
  const joins = last ? joinsIn(last) : new Map<string, string>()
  return polls.map((poll) => ({
    ...poll,
    choices: (last?.choices ?? []).filter(({ letter }) => !joins.has(letter)),
    standings: poll.standings.map((standing) => ({
      ...standing,
      votes: [...new Set(standing.votes.map((letter) => joins.get(letter) ?? letter))],
    })),
  }))
}
