import { LIMITS } from "../../base/limits.ts"
import { Refusal, unknownChoice } from "../../base/refusal.ts"
import type { AgentInfo, ModelChain, Roster } from "../../engine/index.ts"
import type { CommonInput, Seat } from "../../log/input.ts"
import { ROLES } from "./presets.ts"
import type { Participant, Preset } from "./settings.ts"

type Cast = Pick<Preset, "agents" | "participants">

const isModerator = ({ name }: Participant): boolean => name.toLowerCase() === "moderator"

function refuseRepeats(names: readonly string[]): void {
  const repeated = names.find(
    (name, index) => names.findIndex((other) => other.toLowerCase() === name.toLowerCase()) < index,
  )
  if (repeated) throw new Refusal(`Two seats are named "${repeated}". Give each its own name through participants.`)
}

function withParticipants(base: readonly Participant[], added: readonly Participant[] = []): Participant[] {
  refuseRepeats(added.map(({ name }) => name))
  const byName = new Map([...base, ...added].map((participant) => [participant.name.toLowerCase(), participant]))
  return [...byName.values()]
}

/** A call's agents replace the preset's cast. A participant replaces a seat of the same name, or joins. */
function castOf(preset: Cast, call: Cast): Participant[] {
  const base = call.agents?.length ? { agents: call.agents } : preset
  refuseRepeats(base.agents ?? [])
  const agents = (base.agents ?? []).map((name) => ({ name, subagent_type: name }))
  return withParticipants(withParticipants(agents, base.participants), call.participants)
}

function defaultCast(mode: Preset["mode"], models: number): Participant[] {
  if (mode === "debate") return [{ name: "advocate" }, { name: "critic" }]
  // Seats are never named after their models: models defer to peers that they know by name.
  return Array.from({ length: models < 2 ? 3 : models }, (_, index) => ({ name: `member-${index + 1}` }))
}

/** Seats to add to a cast, under names that it does not have. */
function further(cast: readonly Participant[], mode: Preset["mode"], count: number): Participant[] {
  const role = mode === "debate" ? "advocate" : "member"
  const taken = new Set(cast.map(({ name }) => name.toLowerCase()))
  const names = Array.from({ length: cast.length + count }, (_, index) => `${role}-${index + 2}`)
  const free = names.filter((name) => !taken.has(name)).slice(0, count)
  return free.map((name) => (mode === "debate" ? { name, role: ROLES.get(role) } : { name }))
}

export interface Seating {
  preset: Cast
  call: Cast
  mode: Preset["mode"]
  /** Models that the call or its preset names. They go before an agent's own. */
  models: readonly string[]
  /** How many options the call gives. */
  options: number
  agents: readonly AgentInfo[]
  roster: Roster
}

export function seatDiscussion({
  preset,
  call,
  mode,
  models,
  options,
  agents,
  roster,
}: Seating): Pick<CommonInput, "seats" | "standby" | "judge"> {
  const seat = ({ name, subagent_type, role }: Participant, fallback: () => ModelChain, ownModel: boolean): Seat => {
    const type = subagent_type ?? name
    const agent = agents.find((candidate) => candidate.name === type)
    const builtIn = ROLES.get(type.toLowerCase())
    if (subagent_type && !agent && !builtIn) {
      throw unknownChoice("agent", type, [...new Set([...ROLES.keys(), ...agents.map((known) => known.name)])])
    }
    const lent = ownModel && agent ? roster.ofAgent(agent) : null
    const brief = [agent?.prompt || builtIn, role && `Your role: ${role}`].filter(Boolean).join("\n")
    return { name: name.trim(), brief, temperature: agent?.temperature ?? null, ...(lent ?? fallback()) }
  }

  const chains = roster.seats(models)
  const named = castOf(preset, call)
  const voters = named.filter((participant) => !isModerator(participant))
  const cast = voters.length ? voters : defaultCast(mode, chains.length)
  if (cast.length < 2 || cast.length > LIMITS.seats) {
    throw new Refusal(
      `A discussion takes 2 to ${LIMITS.seats} seats besides the moderator, and this one has ${cast.length}.`,
    )
  }
  // Every model that was named gets a seat, and so does every side of a debate.
  const count = Math.max(cast.length, models.length, mode === "debate" ? options : 0)
  const most = mode === "debate" && options === 0 ? LIMITS.seats : count
  const seats = [...cast, ...further(cast, mode, most - cast.length)].map((participant, index) =>
    seat(participant, () => chains[index % chains.length] ?? roster.chat(), models.length === 0),
  )
  return {
    seats: seats.slice(0, count),
    standby: seats.slice(count),
    judge: seat(named.find(isModerator) ?? { name: "moderator" }, () => roster.judge(), !roster.hasJudge),
  }
}
