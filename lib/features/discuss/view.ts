import { oneLine, percent, plural, words } from "../../base/text.ts"
import type { RunState } from "../../log/fold.ts"
import { decisionsOf, textOf } from "../../log/fold.ts"
import type { Block } from "../../render/blocks.ts"
import { bullets, heading, line, prose, section, table } from "../../render/blocks.ts"
import { modelsOf } from "../../render/totals.ts"
import type { RunView } from "../../render/view.ts"
import { withSamePositionsJoined } from "./same-positions.ts"
import type { Discussion, Poll, RoundPoll } from "./schema.ts"
import { buildsDraft } from "./schema.ts"
import { tally } from "./tally.ts"

/** The rounds in which ballots were cast. */
export function pollsOf(state: RunState<Discussion>): RoundPoll[] {
  const skipsOpening = buildsDraft(state.input)
  return withSamePositionsJoined(decisionsOf(state, "poll").filter(({ round }) => round > 1 || !skipsOpening))
}

function tallyLine(poll: Poll): string {
  const { rows, abstained } = tally(poll)
  const counts = rows.map(({ letter, text, backers }) => `${letter}. ${oneLine(text, 40)}: ${backers.length}`)
  return [...counts, ...(abstained.length ? [`no ballot: ${abstained.length}`] : [])].join(" · ")
}

/** A row for each choice and a column for each of `polls`. */
export function tallyTable(polls: readonly RoundPoll[], label: (poll: RoundPoll) => string): Block {
  const tallies = polls.map(tally)
  const cell = (seats: readonly string[] = []): string => (seats.length ? `${seats.length} (${seats.join(", ")})` : "0")
  const rows = (polls.at(-1)?.choices ?? []).map(({ letter, text }) => [
    `${letter}. ${text}`,
    ...tallies.map(({ rows }) => cell(rows.find((row) => row.letter === letter)?.backers)),
  ])
  if (tallies.some(({ abstained }) => abstained.length))
    rows.push(["No ballot", ...tallies.map(({ abstained }) => cell(abstained))])
  return table(["Choice", ...polls.map(label)], polls.length ? rows : [])
}

export function agreementLine(poll: Poll, threshold: number): string {
  const { leaders, agreement, voters } = tally(poll)
  const [top] = leaders
  if (!top) return "No seat cast a ballot that could be read."
  const names = leaders.map(({ letter }) => letter).join(" and ")
  const same = leaders.every(({ backers }) => backers.join() === top.backers.join())
  const lead = same ? `back ${names}` : `back each of ${names}, a tie`
  return `Agreement: ${top.backers.length} of ${plural(voters, "seat")} (${percent(agreement)}) ${lead}; consensus takes ${percent(threshold)}. This counts seats; it is not the chance of being right.`
}

function lastArgument(state: RunState<Discussion>, seat: string): string | null {
  const spoken = [...state.turns.values()].filter(
    (turn) => turn.seat === seat && turn.phase !== "repair" && turn.outcome?.ok,
  )
  return textOf(state, spoken.at(-1)?.key)
}

/** The seats that do not back the outcome. In a tie nobody is the majority, so each side is listed. */
export function dissentOf(state: RunState<Discussion>): { seat: string; choice: string; argument: string }[] {
  const poll = pollsOf(state).at(-1)
  if (!poll) return []
  const { leaders } = tally(poll)
  const content = (seat: string, votes: string[]): boolean =>
    buildsDraft(state.input) ? votes.includes("A") : leaders.every(({ backers }) => backers.includes(seat))
  return poll.standings
    .filter(({ seat, votes }) => votes.length > 0 && !content(seat, votes))
    .map(({ seat, votes }) => ({
      seat,
      choice: poll.choices.find(({ letter }) => letter === votes[0])?.text ?? "",
      argument: lastArgument(state, seat) ?? "",
    }))
}

function latestArguments(state: RunState<Discussion>): Block[] {
  return [...state.input.seats, ...(state.input.standby ?? [])].flatMap(({ name }) => {
    const text = lastArgument(state, name)
    return text ? [heading(3, name), prose(text)] : []
  })
}

function discussionBlocks(state: RunState<Discussion>): Block[] {
  const { input } = state
  const verdict = textOf(state, state.ending?.result)
  const polls = pollsOf(state)
  const [first] = polls
  const last = polls.at(-1)
  const label = (poll: RoundPoll): string =>
    `${poll === last && state.ending ? "Final" : poll === last ? "Latest" : buildsDraft(input) ? "First draft" : "Opening"} (round ${poll.round})`
  const carried = (last?.standings ?? []).filter((standing) => standing.carried && standing.votes.length)
  const dissent = dissentOf(state).map(
    ({ seat, choice, argument }) =>
      `${seat} (${modelsOf(state, seat)}) holds to "${choice}": ${oneLine(argument, 400)}`,
  )
  return [
    ...(verdict ? section("Verdict", prose(verdict)) : []),
    ...(first && last
      ? section(
          "Tally",
          tallyTable([...new Set([first, last])], label),
          line(agreementLine(last, input.threshold)),
          bullets(carried.map(({ seat }) => `${seat} failed in this round, so its earlier ballot stands.`)),
        )
      : []),
    ...section("Dissent", bullets(dissent)),
    ...(verdict ? [] : section("Latest arguments", ...latestArguments(state))),
  ]
}

export function tallyJson(poll: RoundPoll): object {
  const { rows, leaders, abstained, agreement } = tally(poll)
  const choices = rows.map(({ letter, text, backers }) => ({ letter, text, seats: backers }))
  return { round: poll.round, agreement, leaders: leaders.map(({ letter }) => letter), choices, abstained }
}

function votesOf(state: RunState<Discussion>): ReturnType<NonNullable<RunView["votes"]>> {
  const polls = pollsOf(state)
  const marks = polls.flatMap(({ round, standings, choices }) =>
    standings.map(({ seat, votes, carried }) => ({
      turn: `round/${round}/${seat}`,
      seat,
      round,
      text: (votes.join("+") || "none") + (carried ? "*" : ""),
      colour: votes.length ? choices.findIndex(({ letter }) => letter === votes[0]) : null,
    })),
  )
  const legend = (polls.at(-1)?.choices ?? []).map(({ letter, text }) => ({ mark: letter, text }))
  const isCarried = marks.some(({ text }) => text.endsWith("*"))
  return {
    marks,
    legend: isCarried ? [...legend, { mark: "*", text: "The seat failed, so its earlier ballot stands." }] : legend,
  }
}

export const discussionView: RunView<Discussion> = {
  kind: ({ mode }) => (mode === "debate" ? "debate" : "discussion"),
  blocks: discussionBlocks,
  json: (state) => ({
    tallies: pollsOf(state).map(tallyJson),
    dissent: dissentOf(state).map(({ seat, choice }) => ({ seat, choice })),
  }),
  details: (state) =>
    section(
      "Tally by round",
      tallyTable(pollsOf(state), ({ round }) => `Round ${round}`),
    ),
  roundLimit: ({ rounds }) => rounds,
  describeReading: (reading) => {
    if (reading.kind === "sides")
      return reading.alternatives.length ? plural(reading.alternatives.length, "side") : "an open question"
    return reading.votes.length ? `votes ${reading.votes.join(", ")}` : "states a position"
  },
  describeDecision(poll) {
    const counted = poll.standings.some(({ votes }) => votes.length) ? tallyLine(poll) : "no ballots"
    return `After round ${poll.round}: ${counted}${poll.stop ? `. Stop: ${words(poll.stop)}` : ""}`
  },
  tally(state) {
    const poll = pollsOf(state).at(-1)
    return poll ? tallyLine(poll) : ""
  },
  votes: votesOf,
}
