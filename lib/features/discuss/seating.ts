import { LIMITS } from "../../base/limits.ts"
import { Refusal, unknownChoice } from "../../base/refusal.ts"
import type { ModelChain, RunEnvironment } from "../../engine/index.ts"
import type { RunState } from "../../log/fold.ts"
import type { Seat } from "../../log/input.ts"
import { ROLES } from "./presets.ts"
import type { DiscussInput, Discussion } from "./schema.ts"
import type { Participant, Preset } from "./settings.ts"

const isModerator = ({ name }: Participant): boolean => name.toLowerCase() === "moderator"

function refuseRepeats(cast: readonly Participant[]): void {
  const keys = cast.map(({ name }) => name.toLowerCase())
  const repeated = cast.find(({ name }, index) => keys.indexOf(name.toLowerCase()) < index)
  if (repeated)
    throw new Refusal(`Two seats are named "${repeated.name}". Give each its own name through participants.`)
}

/** A call's agents replace the preset's cast. A participant replaces a seat of the same name, or joins. */
function mergeCasts(preset: Preset, call: Preset): Participant[] {
  const { agents = [], participants = [] } = call.agents?.length ? { agents: call.agents } : preset
  const casts = [agents.map((name) => ({ name, subagent_type: name })), participants, call.participants ?? []]
  casts.forEach(refuseRepeats)
  return [...new Map(casts.flat().map((participant) => [participant.name.toLowerCase(), participant])).values()]
}

function defaultCast(mode: Preset["mode"], models: number): Participant[] {
  if (mode === "debate") return [{ name: "advocate" }, { name: "critic" }]
  // Seats are never named after their models: models defer to peers that they know by name.
  return Array.from({ length: models < 2 ? 3 : models }, (_, index) => ({ name: `member-${index + 1}` }))
}

/** Seats to add to a cast, under names that it does not have. */
function nameExtraSeats(cast: readonly Participant[], mode: Preset["mode"], count: number): Participant[] {
  const role = mode === "debate" ? "advocate" : "member"
  const taken = new Set(cast.map(({ name }) => name.toLowerCase()))
  const names = Array.from({ length: cast.length + count }, (_, index) => `${role}-${index + 2}`)
  const free = names.filter((name) => !taken.has(name)).slice(0, count)
  return free.map((name) => (mode === "debate" ? { name, role: ROLES.get(role) } : { name }))
}

export function seatDiscussion(
  { roster, catalog, settings }: RunEnvironment,
  preset: Preset,
  call: Preset,
  mode: Preset["mode"],
): Pick<DiscussInput, "seats" | "standby" | "judge" | "chosenModels"> {
  // Models that the call or its preset names go before an agent's own.
  const { models = [], options = [] } = { ...preset, ...call }
  const seat = ({ name, subagent_type, role }: Participant, fallback: () => ModelChain, ownModel: boolean): Seat => {
    const type = subagent_type ?? name
    const agent = catalog.agents.find((candidate) => candidate.name === type)
    const builtIn = ROLES.get(type.toLowerCase())
    if (subagent_type && !agent && !builtIn) {
      throw unknownChoice("agent", type, [...new Set([...ROLES.keys(), ...catalog.agents.map((known) => known.name)])])
    }
    const lent = ownModel && agent ? roster.ofAgent(agent) : null
    const brief = [agent?.prompt || builtIn, role && `Your role: ${role}`].filter(Boolean).join("\n")
    return { name: name.trim(), brief, temperature: agent?.temperature ?? null, ...(lent ?? fallback()) }
  }

  const chains = roster.seats(models)
  const named = mergeCasts(preset, call)
  const voters = named.filter((participant) => !isModerator(participant))
  const cast = voters.length ? voters : defaultCast(mode, chains.length)
  if (cast.length < 2 || cast.length > LIMITS.seats) {
    throw new Refusal(
      `A discussion takes 2 to ${LIMITS.seats} seats besides the moderator, and this one has ${cast.length}.`,
    )
  }
  // Every model that was named gets a seat, and so does every side of a debate.
  const count = Math.max(cast.length, models.length, mode === "debate" ? options.length : 0)
  const most = mode === "debate" && options.length === 0 ? LIMITS.seats : count
  const seats = [...cast, ...nameExtraSeats(cast, mode, most - cast.length)].map((participant, index) =>
    seat(participant, () => chains[index % chains.length] ?? roster.chat(), models.length === 0),
  )
  return {
    seats: seats.slice(0, count),
    standby: seats.slice(count),
    judge: seat(named.find(isModerator) ?? { name: "moderator" }, () => roster.judge(), !roster.hasJudge),
    chosenModels: models.length + settings.models.length ? chains.map((chain) => chain.models[0].id) : [],
  }
}

/** Only a finished run can tell, since seats from the standby join once the sides are found. */
export function describeUnseated({ input, turns, ending }: RunState<Discussion>): string[] {
  if (!ending) return []
  const asked = new Set(turns.values().map(({ seat }) => seat))
  const seats = [...input.seats, ...(input.standby ?? []).filter(({ name }) => asked.has(name))]
  const unseated = new Set(input.chosenModels).difference(new Set(seats.map(({ models }) => models[0].id)))
  if (unseated.size === 0) return []
  return [`${[...unseated].join(", ")} had no seat. --models seats every model that it names.`]
}
