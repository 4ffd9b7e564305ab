import { firstFew } from "../../base/text.ts"
import { clip } from "../../base/tokens.ts"
import { tagged } from "../../engine/index.ts"
import { transcribeCommand } from "../../render/commands.ts"
import type { Row, SolveInput, TestRun } from "./schema.ts"
import { describeStatus } from "./words.ts"

const BASELINE_TOKENS = 800
const FAILURES_SHOWN = 2

function transcribe(command: string, run: TestRun): string {
  return transcribeCommand({ ...run, command, output: run.exit === 0 ? "" : clip(run.output, BASELINE_TOKENS) })
}

export function showBaseline({ command, baseline }: SolveInput): string[] {
  return tagged("tests-before-any-change", transcribe(command, baseline))
}

export const IMPLEMENT =
  "The topic is your task. Do it by changing the files of your copy. Mend the cause, with no more change than that takes. " +
  "Add a test that fails without your change, where the test command above runs it. That test is also run on other " +
  "engineers' solutions, so have it check only what any right solution does, through names that exist already or that the task gives. " +
  "The project's own tests are run on your source in their original form, and must pass: deleting, skipping or weakening one gains " +
  "nothing. If the task itself contradicts one, change that test and say why. Run the test command. `git status` shows " +
  "your changes: leave no scratch files. Then reply, without a tool call, with a few sentences on what you changed and why."

export const GO_ON = "You have begun, and your copy has your changes so far. Go on from there.\n"

export const TRY_AGAIN =
  "Your patch was tested in fresh copies, and did not pass. Your copy still has it. This is your last try.\n"

export function showFailures({ command }: SolveInput, row: Row, leftOut: readonly string[], reason: string): string[] {
  const failed = [
    ...(row.original && row.status !== "passed" && !row.original.passes
      ? [{ with: "the original tests", ...row.original }]
      : []),
    ...row.cells.flatMap((cell) =>
      cell.passes || cell.isUnfair
        ? []
        : { with: cell.author === row.seat ? "your tests" : "another engineer's tests, which may be wrong", ...cell },
    ),
  ]
  const remarks = [
    `Your patch: ${describeStatus(row)}.`,
    ...(leftOut.length ? [`It could not hold: ${firstFew(leftOut, 5)}`] : []),
    ...(row.status === "rejected" ? [clip(reason, 500)] : []),
    ...(row.ruling ? [clip(row.ruling, 500)] : []),
  ]
  return [
    ...tagged("result", remarks.join("\n")),
    ...failed
      .slice(0, FAILURES_SHOWN)
      .flatMap((each) => tagged("failure", transcribe(command, each.run), { with: each.with })),
  ]
}

export const PICK_REPAIR =
  "Your reply does not end in one plain pick. Say what you meant, and end with the line that was asked for."

export function pick(letters: readonly string[]): string {
  const task =
    letters.length > 1
      ? "The tests cannot tell these patches apart. Pick the one that does the task best: first rightly and wholly, then with the simplest source, then with the best tests."
      : "This patch passes the tests, but they do not show that it does the task. Say whether it does."
  return (
    `${task} A patch that only fits the tests' own values, or gets round the tests, does not do it. Comments in a patch are ` +
    `its author's claims. Give your reason in a few sentences, and end with:\nPICK: <${letters.join(", ")}, or NONE if no patch does the task>`
  )
}

export const NEED_REPAIR =
  "Your reply does not end in one plain ruling. Say what you meant, and end with the line that was asked for."

export const NEED =
  "This patch fails the project's tests as they were, and passes them as it has changed them. Does the task in the topic " +
  "itself call for each of those changes, because it contradicts what the test expected? A test that is changed, removed or " +
  "weakened for any other reason is not called for, whatever the author says. Say in a few sentences which tests had to " +
  "change and why, and end with:\nNEEDED: <yes or no>"
