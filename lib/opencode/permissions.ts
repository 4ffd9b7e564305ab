import type { Catalog, ReadRule } from "../run/host.ts"
import { matchesWildcard } from "../workspace/paths.ts"

import { READ_TOOLS } from "./agents.ts"

export interface Permission extends ReadRule {
  tool: string
}

export interface HostCatalog extends Catalog {
  /** The session rules of a seat that may read. */
  readerRules: Permission[]
}

export const DENY_ALL: Permission = { tool: "*", pattern: "*", effect: "deny" }

/** A seat may read what the chat's own agent may read without asking, and nothing else. */
export function rulesOfLead(lead: readonly Permission[] = [DENY_ALL]): Pick<HostCatalog, "readRules" | "readerRules"> {
  const rulesFor = (tool: string): Permission[] =>
    lead.filter((rule) => matchesWildcard(rule.tool, tool)).map((rule) => ({ ...rule, tool }))
  return {
    readRules: rulesFor("read"),
    // Session rules come last, so they hold whatever the user allows. No "ask" survives: nobody could answer it.
    readerRules: [
      DENY_ALL,
      ...READ_TOOLS.flatMap(rulesFor).map(
        (rule): Permission => (rule.effect === "ask" ? { ...rule, effect: "deny" } : rule),
      ),
      ...["*.env", "*.env.*", "mcp:*"].map((pattern): Permission => ({ tool: "read", pattern, effect: "deny" })),
    ],
  }
}
