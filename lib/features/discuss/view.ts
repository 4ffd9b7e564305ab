import { oneLine, percent, plural, words } from "../../base/text.ts"
import { type RunState, textOf } from "../../log/fold.ts"
import { type Block, bullets, heading, line, prose, section, table } from "../../render/blocks.ts"
import { failedTurns } from "../../render/totals.ts"
import type { DecisionRecord, RunView } from "../../render/view.ts"
import { discussionLead } from "./lead.ts"
import { buildsDraft, type Discussion, type Poll, type RoundPoll } from "./schema.ts"
import { describeUnseated } from "./seating.ts"
import { lastArgument, listChangedVotes, listPolls, listStands, standBlocks } from "./stands.ts"
import { listBackers, tally } from "./tally.ts"

function tallyLine(poll: Poll): string {
  const { rows, abstained } = tally(poll)
  const counts = rows.map(({ letter, text, backers }) => `${letter}. ${oneLine(text, 40)}: ${backers.length}`)
  return [...counts, ...(abstained.length ? [`no ballot: ${abstained.length}`] : [])].join(" · ")
}

/** A row for each choice and a column for each of `polls`. */
export function tallyTable(
  polls: readonly RoundPoll[],
  label = ({ round }: RoundPoll): string => `Round ${round}`,
): Block {
  const cell = (seats: readonly string[]): string => (seats.length ? `${seats.length} (${seats.join(", ")})` : "0")
  const rows = (polls.at(-1)?.choices ?? []).map(({ letter, text }) => [
    `${letter}. ${text}`,
    ...polls.map((poll) => cell(listBackers(poll, letter))),
  ])
  const abstained = polls.map((poll) => tally(poll).abstained)
  if (abstained.flat().length) rows.push(["No ballot", ...abstained.map(cell)])
  return table(["Choice", ...polls.map(label)], rows)
}

export function agreementLine(poll: Poll, threshold: number): string {
  const { leaders, isTie, agreement, voters } = tally(poll)
  const [top] = leaders
  if (!top) return "No seat cast a ballot that could be read."
  const names = leaders.map(({ letter }) => letter).join(" and ")
  const lead = isTie ? `back each of ${names}, a tie` : `back ${names}`
  return `Agreement: ${top.backers.length} of ${plural(voters, "seat")} (${percent(agreement)}) ${lead}; consensus takes ${percent(threshold)}. This counts seats; it is not the chance of being right.`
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
  const polls = listPolls(state)
  const [first] = polls
  const last = polls.at(-1)
  const label = (poll: RoundPoll): string =>
    `${poll === last && state.ending ? "Final" : poll === last ? "Latest" : buildsDraft(input) ? "First draft" : "Opening"} (round ${poll.round})`
  const { sides, dissent } = listStands(state)
  const carried = (last?.standings ?? []).filter((standing) => standing.carried && standing.votes.length)
  return [
    ...(first && last
      ? section(
          "Tally",
          tallyTable([...new Set([first, last])], label),
          line(agreementLine(last, input.threshold)),
          bullets(carried.map(({ seat }) => `${seat} failed in this round, so its earlier ballot stands.`)),
        )
      : []),
    ...(verdict
      ? [...section("The sides", ...standBlocks(state, sides)), ...section("Dissent", ...standBlocks(state, dissent))]
      : section("Latest arguments", ...latestArguments(state))),
  ]
}

export function tallyJson(poll: RoundPoll): object {
  const { rows, leaders, abstained, agreement } = tally(poll)
  const choices = rows.map(({ letter, text, backers }) => ({ letter, text, seats: backers }))
  return { round: poll.round, agreement, leaders: leaders.map(({ letter }) => letter), choices, abstained }
}

const OTHER_MARKS = [
  { mark: "*", colour: null, text: "The seat failed, so its earlier ballot stands." },
  { mark: "none", colour: null, text: "The seat gave no ballot that could be read." },
  { mark: "failed", colour: null, text: "The seat failed, and has no earlier ballot that counts." },
]

function markVotes(state: RunState<Discussion>): ReturnType<NonNullable<RunView["votes"]>> {
  const polls = listPolls(state)
  const failed = failedTurns(state)
  const marks = polls.flatMap(({ round, standings, choices }) => {
    // A seat that failed with no earlier ballot to carry has no standing.
    const absent = failed
      .filter((turn) => turn.key === `round/${round}/${turn.seat}` && !standings.some(({ seat }) => seat === turn.seat))
      .map(({ key, seat }) => ({ turn: key, seat, round, text: "failed", colour: null }))
    const cast = standings.map(({ seat, votes, carried }) => ({
      turn: `round/${round}/${seat}`,
      seat,
      round,
      text: (votes.join("+") || "none") + (carried ? "*" : ""),
      colour: votes.length ? choices.findIndex(({ letter }) => letter === votes[0]) : null,
    }))
    return [...cast, ...absent]
  })
  const legend = (polls.at(-1)?.choices ?? []).map(({ letter, text }, colour) => ({ mark: letter, colour, text }))
  const used = OTHER_MARKS.filter(({ mark }) => marks.some(({ text }) => text.includes(mark)))
  return { marks, legend: [...legend, ...used] }
}

/** Later rounds add only what is new, so an option's case is in the round that first backed it. */
function quoteFirstCase(state: RunState<Discussion>, letter: string): Block[] {
  const listFirstVoters = ({ standings }: Poll): string[] =>
    standings.filter(({ votes }) => votes[0] === letter).map(({ seat }) => seat)
  const first = listPolls(state).find((poll) => listFirstVoters(poll).length > 0)
  if (!first) return []
  return listFirstVoters(first).flatMap((seat) => [
    line(`Argued by ${seat}:`),
    prose(textOf(state, `round/${first.round}/${seat}`) ?? ""),
  ])
}

function recordDecision(state: RunState<Discussion>): DecisionRecord | null {
  const { input, ending } = state
  const poll = listPolls(state).at(-1)
  if (!poll) return null
  const nameOption = (text: string): string =>
    buildsDraft(input) ? `${text === "yes" ? "Adopt" : "Amend"} the joint plan` : text
  const chosen =
    ending?.outcome === "consensus"
      ? `Chosen option: "${nameOption(tally(poll).leaders[0]?.text ?? "")}", because the seats agreed on it.`
      : "No option was chosen: the seats did not agree."
  return {
    options: poll.choices.map(({ letter, text }) => ({
      name: nameOption(text),
      reasons: [
        ...quoteFirstCase(state, letter),
        line(`At the end it was backed by ${listBackers(poll, letter).join(", ") || "no seat"}.`),
      ],
    })),
    outcome: `${chosen} ${agreementLine(poll, input.threshold)}`,
    dissent: standBlocks(
      state,
      listStands(state).dissent.map((stand) => ({ ...stand, choice: nameOption(stand.choice) })),
    ),
  }
}

export const discussionView: RunView<Discussion> = {
  kind: ({ mode }) => (mode === "debate" ? "debate" : "discussion"),
  lead: discussionLead,
  blocks: discussionBlocks,
  notices: describeUnseated,
  json(state) {
    const { sides, dissent } = listStands(state)
    return {
      tallies: listPolls(state).map(tallyJson),
      tie: sides.length > 0,
      dissent: [...sides, ...dissent].map(({ seat, choice }) => ({ seat, choice })),
      changed: listChangedVotes(state).map(({ seat, from, choice, round }) => ({ seat, from, to: choice, round })),
    }
  },
  details: (state) => section("Tally by round", tallyTable(listPolls(state))),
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
    const poll = listPolls(state).at(-1)
    return poll ? tallyLine(poll) : ""
  },
  votes: markVotes,
  record: recordDecision,
}
