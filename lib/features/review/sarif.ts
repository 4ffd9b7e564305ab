import type { Log, Result } from "sarif"
import type { RunState } from "../../log/fold.ts"
import type { Review } from "./schema.ts"
import type { CheckedIssue } from "./view.ts"
import { checkedIssues, isIncomplete } from "./view.ts"

/** In a SARIF message, brackets make a link and braces a placeholder. */
const plain = (text: string): string => text.replace(/[\\[\]]/g, "\\$&").replace(/[{}]/g, "$&$&")

function resultOf({ members, state, blocks }: CheckedIssue): Result {
  const [{ title, why, fix, severity, file, line, quote, verified }] = members
  // A path that is not in the change is only a model's word, and must not point outside the repository.
  const uri = file
    .split(/[/\\]/)
    .filter((part) => part && part !== "..")
    .map((part) => encodeURIComponent(part.toWellFormed()))
    .join("/")
  const region = line ? { region: { startLine: line, ...(verified ? { snippet: { text: quote } } : {}) } } : {}
  return {
    ruleId: severity,
    level: blocks ? "error" : severity === "minor" ? "note" : "warning",
    message: { text: plain([title, why, fix && `Fix: ${fix}`].filter(Boolean).join("\n\n")) },
    locations: [{ physicalLocation: { artifactLocation: { uri, uriBaseId: "%SRCROOT%" }, ...region } }],
    properties: { check: state, quoteVerified: verified, raisedBy: members.map(({ seat }) => seat) },
  }
}

/** The findings that stand. Refuted ones are left out, since code-scanning services would show them as alerts. */
export function toSarif(state: RunState<Review>): Log {
  const rules = Object.entries({
    critical: "A critical fault",
    major: "A fault that should stop the merge",
    minor: "A small fault",
  })
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: {
          driver: { name: "opencode-moot", rules: rules.map(([id, text]) => ({ id, shortDescription: { text } })) },
        },
        invocations: [{ executionSuccessful: !isIncomplete(state) }],
        results: checkedIssues(state)
          .filter((issue) => issue.state !== "refuted")
          .map(resultOf),
        properties: { run: state.id, outcome: state.ending?.outcome ?? null },
      },
    ],
  }
}
