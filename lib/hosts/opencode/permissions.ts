import type { Catalog } from "../../engine/host.ts"
import type { ReadRule } from "../../workspace/paths.ts"
import { matchesWildcard } from "../../workspace/paths.ts"
import { READ_TOOL_NAMES } from "../../workspace/read-tools.ts"

export interface Permission extends ReadRule {
  tool: string
}

const DENY_ALL: Permission = { tool: "*", pattern: "*", effect: "deny" }

/** Session rules come last, so they hold whatever the user allows, and nothing asks. */
export function seatPermissions(reads: boolean): Permission[] {
  return [
    DENY_ALL,
    ...(reads ? READ_TOOL_NAMES : []).map((tool): Permission => ({ tool, pattern: "*", effect: "allow" })),
  ]
}

/** A seat may read and search what the chat's own agent may without asking, and nothing else. */
export function rulesOfLead(lead: readonly Permission[] = [DENY_ALL]): Pick<Catalog, "readRules" | "searchRules"> {
  const rulesFor = (tool: string): Permission[] => lead.filter((rule) => matchesWildcard(rule.tool, tool))
  return { readRules: rulesFor("read"), searchRules: { grep: rulesFor("grep"), glob: rulesFor("glob") } }
}
