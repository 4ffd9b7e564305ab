import type { Catalog, OfferedTool, Permission, Question } from "../../engine/index.ts"
import { WEB_TOOLS } from "../../tools/web.ts"
import { matchesWildcard } from "../../workspace/paths.ts"

const DENY_ALL: Permission = { tool: "*", pattern: "*", effect: "deny" }

/** Session rules come last, so they hold whatever the user allows, and nothing asks. */
export function seatPermissions({ tools }: Question, { webRules }: Catalog): Permission[] {
  const allow = ({ name, runsIn }: OfferedTool): Permission[] =>
    runsIn === "plugin" ? [{ tool: name, pattern: "*", effect: "allow" }] : webRules.filter(({ tool }) => tool === name)
  return [DENY_ALL, ...tools.flatMap(allow)]
}

/** A seat may read, search and fetch what the chat's own agent may without asking, and nothing else. */
export function rulesOfLead(
  lead: readonly Permission[] = [DENY_ALL],
): Pick<Catalog, "readRules" | "searchRules" | "webRules"> {
  const rulesFor = (tool: string): Permission[] => lead.filter((rule) => matchesWildcard(rule.tool, tool))
  const webRules = WEB_TOOLS.flatMap(({ name: tool }) => {
    const rules = rulesFor(tool)
    // A rule for everything makes those before it void.
    const voidBefore = rules.findLastIndex(({ pattern }) => pattern === "*")
    const inForce = rules.slice(Math.max(0, voidBefore))
    return inForce.map(
      ({ pattern, effect }): Permission => ({ tool, pattern, effect: effect === "ask" ? "deny" : effect }),
    )
  })
  return { readRules: rulesFor("read"), searchRules: { grep: rulesFor("grep"), glob: rulesFor("glob") }, webRules }
}
