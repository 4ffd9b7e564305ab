import { verbNamed } from "../actions/verbs.ts"
import type { Feature } from "../config/schema.ts"

/** A `moot` line runs with no lead model. A prompt goes to the chat's model. */
export type Route = { line: string } | { prompt: string }

export interface Command {
  name: string
  feature: Feature | null
  description: string
  route(text: string, root: string): Route | Promise<Route>
}

const briefs = (): Promise<typeof import("../actions/briefs.ts")> => import("../actions/briefs.ts")

function verb(name: string, feature: Feature, as = name): Command {
  return { name: as, feature, description: verbNamed(name).summary, route: (text) => ({ line: `${name} ${text}` }) }
}

export const COMMANDS: Command[] = [
  verb("debate", "discuss"),
  verb("discuss", "discuss"),
  verb("ricks", "ricks"),
  verb("init", "lab", "design-lab:init"),
  {
    name: "design-lab:ask",
    feature: "lab",
    description: verbNamed("lab").summary,
    route: async (text) =>
      /^\s*(?:$|--(?:.*\s--)?(?:workflow|help)\b)/s.test(text)
        ? { line: `lab ${text}` }
        : { prompt: (await briefs()).routingBrief(text) },
  },
  {
    name: "design-lab:journal",
    feature: "lab",
    description: "Record recent decisions in .journal/",
    route: async (text, root) => ({ prompt: (await briefs()).journalBrief(text, root) }),
  },
  {
    name: "design-lab:repowiki",
    feature: "lab",
    description: "Write or update the repository's wiki in .repowiki/",
    route: async (text, root) => ({ prompt: await (await briefs()).wikiBrief(text, root) }),
  },
  {
    name: "moot",
    feature: null,
    description: "Past and running runs: list, show, resume, fork, stop, doctor…",
    route: (line) => ({ line }),
  },
]
