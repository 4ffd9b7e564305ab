import type { Choice } from "../../commands/command.ts"
import type { Settings } from "../../config/schema.ts"
import { DISCUSS_SETTINGS, type Participant, type Preset } from "./settings.ts"

/** The built-in roles. An OpenCode agent of the same name takes a role's place. */
export const ROLES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    advocate: "Build the best case that the evidence allows, and meet objections head on.",
    critic: "Find where the other answers fail: edge cases, security, scale and cost. Say what would work instead.",
    moderator: "Weigh the arguments by their evidence, not by their order, length or confidence.",
    summarizer: "Reduce the question to the few points that decide it, and say which are settled.",
    researcher:
      "Search the project for the facts that bear on the question. Cite file and line, and say what you could not find.",
    bridge:
      "Turn the ideas into a specification: behaviour, interfaces and acceptance criteria that can be built from.",
    reviewer: "Audit the proposal against what was asked: gaps, contradictions and claims that cannot be tested.",
  }),
)

function cast(roles: Record<string, string>): Participant[] {
  return Object.entries(roles).map(([name, role]) => ({ name, role }))
}

const PRESETS: Readonly<Record<string, Preset>> = {
  "tech-review": { description: "Choose a technology", mode: "debate", rounds: 3, agents: ["advocate", "critic"] },
  "code-review": {
    description: "Argue over a piece of code",
    mode: "debate",
    participants: cast({
      author: "Explain and defend the code's design. Concede the faults that are real.",
      reviewer: "Look for wrong behaviour, missing tests and needless complexity. Quote the lines.",
      security: "Trace untrusted input and secrets through the code. Show how a fault could be reached.",
    }),
  },
  architecture: {
    description: "Design a system",
    mode: "collaborative",
    participants: cast({
      architect: "Own the components, their boundaries, and how the design can change later.",
      data: "Own the data model, consistency, migrations and growth.",
      security: "Own the trust boundaries, access control and the handling of secrets.",
      operations: "Own deployment, failure, recovery, monitoring and running cost.",
    }),
  },
  brainstorm: {
    description: "Find ideas, then pick among them",
    mode: "collaborative",
    participants: cast({
      inventor: "Offer several ideas that differ in kind, including one that drops an assumption of the question.",
      user: "Start from what the people affected need, and offer the ideas that they would notice most.",
      builder: "Offer the ideas that are cheapest to try, each with the test that would show whether it works.",
    }),
  },
  "six-hats": {
    description: "Look at a question from six sides",
    mode: "collaborative",
    participants: cast({
      white: "Give the facts: what is known, and what is missing.",
      red: "Say how people will feel about it, and what your instinct is.",
      black: "Give the risks, and the reasons why it may fail.",
      yellow: "Give the gains, and what has to hold for them.",
      green: "Give alternatives that nobody has raised.",
      blue: "Say what has to be decided, and in what order.",
    }),
  },
  "requirements-review": {
    description: "Turn a wish into a specification",
    mode: "collaborative",
    agents: ["researcher", "bridge", "reviewer"],
  },
}

export function presetsOf(settings: Settings): Map<string, Preset> {
  return new Map(Object.entries({ ...PRESETS, ...DISCUSS_SETTINGS.read(settings).presets }))
}

export function presetChoices(settings: Settings): Choice[] {
  return [...presetsOf(settings)].map(([name, { description = "One of your own", agents = [], participants = [] }]) => {
    const seats = [...agents, ...participants.map((seat) => seat.name)].join(", ")
    return [name, seats ? `${description} (${seats})` : description]
  })
}
