import type { Log, ReportingDescriptor, Result } from "sarif"
import { oneLine } from "../../../base/text.ts"
import type { RunState } from "../../../log/fold.ts"
import type { ShownIssue } from "../findings/result.ts"
import {
  describePlace,
  distinctClaims,
  isIncomplete,
  lineInFile,
  pathInRepository,
  shownIssues,
} from "../findings/result.ts"
import { isSerious, isStanding } from "../findings/verdict.ts"
import type { Review } from "../schema.ts"

/** GitHub's limits on a rule's texts, and on a run's results. */
const MOST = { name: 255, description: 1000, results: 5000 }

const INCOMPLETE = { level: "warning", message: { text: "The review is incomplete." } } as const

/** In a SARIF message, brackets make a link and braces a placeholder. */
const plain = (text: string): string => text.replace(/[\\[\]]/g, "\\$&").replace(/[{}]/g, "$&$&")

function levelOf({ blocks, members: [lead] }: ShownIssue): "error" | "warning" | "note" {
  return blocks ? "error" : isSerious(lead) ? "warning" : "note"
}

/** GitHub titles an alert by its rule, so each finding is a rule of its own. */
function ruleOf(issue: ShownIssue): ReportingDescriptor {
  const [{ title, why, fix }] = issue.members
  return {
    id: `moot/${issue.id}`,
    shortDescription: { text: oneLine(title, MOST.name) },
    fullDescription: { text: oneLine(why || title, MOST.description) },
    help: { text: fix || why || title },
    defaultConfiguration: { level: levelOf(issue) },
  }
}

function resultFor(issue: ShownIssue, ruleIndex: number): Result {
  const { id, members, state } = issue
  const [{ title, why, fix, severity, file, quote, verified }] = members
  const line = lineInFile(members[0])
  const others = distinctClaims(members)
    .slice(1)
    .map((claim) => `Also at ${describePlace(claim)}: ${claim.title}`)
  const uri = pathInRepository(file)
    .split("/")
    .map((part) => encodeURIComponent(part.toWellFormed()))
    .join("/")
  const region = { startLine: line || 1, ...(line && verified ? { snippet: { text: quote } } : {}) }
  return {
    ruleId: `moot/${id}`,
    ruleIndex,
    level: levelOf(issue),
    message: { text: plain([title, why, fix && `Fix: ${fix}`, ...others].filter(Boolean).join("\n\n")) },
    locations: [{ physicalLocation: { artifactLocation: { uri, uriBaseId: "%SRCROOT%" }, region } }],
    partialFingerprints: { "moot/v1": id },
    properties: { severity, check: state, quoteVerified: verified, raisedBy: members.map(({ seat }) => seat) },
  }
}

/** The findings that stand. Code-scanning services would show any other as an alert. */
export function toSarif(state: RunState<Review>): Log {
  const issues = shownIssues(state)
    .filter(({ state }) => isStanding(state))
    .slice(0, MOST.results)
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: "opencode-moot", rules: issues.map(ruleOf) } },
        // GitHub refuses the upload of an execution that failed, and with it the findings that there are.
        invocations: [
          { executionSuccessful: true, toolExecutionNotifications: isIncomplete(state) ? [INCOMPLETE] : [] },
        ],
        results: issues.map(resultFor),
        properties: { run: state.id, outcome: state.ending?.outcome ?? null },
      },
    ],
  }
}
