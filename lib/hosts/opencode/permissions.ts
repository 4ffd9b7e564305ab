import type { Catalog, Permission, Question } from "../../engine/host.ts"
import { matchesWildcard } from "../../workspace/paths.ts"
import { READ_TOOL_NAMES } from "../../workspace/read-tools.ts"

const DENY_ALL: Permission = { tool: "*", pattern: "*", effect: "deny" }
export const WEB_TOOLS = ["webfetch", "websearch"]

/** Session rules come last, so they hold whatever the user allows, and nothing asks. */
export function seatPermissions({ reader, web }: Question, { webRules }: Catalog): Permission[] {
  const reading = READ_TOOL_NAMES.map((tool): Permission => ({ tool, pattern: "*", effect: "allow" }))
  return [DENY_ALL, ...(reader ? reading : []), ...(web ? webRules : [])]
}

/** A seat may read, search and fetch what the chat's own agent may without asking, and nothing else. */
export function rulesOfLead(
  lead: readonly Permission[] = [DENY_ALL],
): Pick<Catalog, "readRules" | "searchRules" | "webRules"> {
  const rulesFor = (tool: string): Permission[] => lead.filter((rule) => matchesWildcard(rule.tool, tool))
  const webRules = WEB_TOOLS.flatMap((tool) => {
    const rules = rulesFor(tool)
    // A rule for everything makes those before it void.
    const inForce = rules.slice(
      Math.max(
        0,
        rules.findLastIndex(({ pattern }) => pattern === "*"),
      ),
    )
    return inForce.map(
      ({ pattern, effect }): Permission => ({ tool, pattern, effect: effect === "allow" ? effect : "deny" }),
    )
  })
  return { readRules: rulesFor("read"), searchRules: { grep: rulesFor("grep"), glob: rulesFor("glob") }, webRules }
}
