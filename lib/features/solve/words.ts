import { firstFew } from "../../base/text.ts"
import type { Cell, Column, Row, Status } from "./schema.ts"

/* The table in words, for people and for models. */

const FILES_SHOWN = 5

const STATUS_WORDS: Record<Status, string> = {
  passed: "passes",
  passed_with_changed_tests: "passes only with changed tests",
  no_answer: "its model failed",
  no_change: "changes no source",
  fails: "fails the project's tests",
  runs_fewer_tests: "makes fewer of the project's tests run",
  disables_tests: "keeps the tests from failing, even where they expect wrong values",
  changes_tests: "passes only by changing tests",
  fails_new_tests: "passes no test that failed before",
  rejected: "passes, but the judge found that it does not do the task",
  unconfirmed: "passes, but spells out a test's own values, and the judge did not confirm it",
}

const restsOnChangedTests = ({ status }: Row): boolean =>
  status === "passed_with_changed_tests" || status === "changes_tests"

/** A plain pass most often adds to a test file, so it names only those that it weakens. */
export function listChangedTests(row: Row): string[] {
  const { altered = [], alteredExamples = [], weakened = [] } = row.survey ?? {}
  return restsOnChangedTests(row) ? [...new Set([...altered, ...alteredExamples])] : weakened
}

export function describeStatus(row: Row): string {
  const { status } = row
  const files = firstFew(listChangedTests(row), FILES_SHOWN)
  if (restsOnChangedTests(row)) return `${STATUS_WORDS[status]} (${files})`
  return STATUS_WORDS[status] + (files ? `, and takes checks out of ${files}` : "")
}

export function describeCell(cell: (Cell & { isUnfair?: boolean }) | null | undefined): string {
  if (!cell) return "not run"
  if (cell.isUnfair) return "does not apply"
  return (cell.passes ? "pass" : "fail") + (cell.isFlaky ? " (flaky)" : "")
}

export function describeCells(row: Row, columns: readonly Column[]): string[] {
  const cells = columns.map((column) => row.cells.find(({ author }) => author === column.author))
  return [row.original, ...cells].map(describeCell)
}
