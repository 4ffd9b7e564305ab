import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import type { Env } from "../../../base/process.ts"
import { Refusal } from "../../../base/refusal.ts"
import { clip } from "../../../base/tokens.ts"
import { describeExit } from "../../../render/commands.ts"
import type { Workspace } from "../../../workspace/workspace.ts"
import type { TestRun } from "../schema.ts"

/* The project's test command: which it is, and what one run of it gave. */

const OUTPUT_TOKENS = { counted: 100_000, kept: 1200 }
const LOCK_FILES = { pnpm: "pnpm-lock.yaml", yarn: "yarn.lock", bun: "bun.lock" }
const PYTHON_FILES = ["pytest.ini", "pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "conftest.py"]
/** What a shell or a launcher says when it finds nothing to run. A missing module of the project's may be the task. */
const NOTHING_TO_RUN =
  /Missing script:|Script not found|No module named '?(?:pytest|nose2?|tox)'?$|No rule to make target|no such command:|^bash: -c: line \d+: (?:syntax error|unexpected EOF)|ERROR: file or directory not found|can't open file|Could not read package\.json/m

/** A line that sums up, unlike the title "locks after 3 failed logins". */
const SUMMARY =
  /^(?:[ =]*(?:Tests?(?: Files| Suites)?:?|test result: \w+\.)? *\d+ (?:pass|fail|skip|todo)\w*(?:[,;]| [|(]| in |$)|[#ℹ] (?:pass|fail) |Ran \d|(?:OK|FAILED) \().*/gm

/** Undefined where nothing tells. */
export function findUsualCommand(root: string, env: Env): string | undefined {
  const has = (name: string): boolean => existsSync(join(root, name))
  const holds = (name: string, pattern: RegExp): boolean =>
    has(name) && pattern.test(readFileSync(join(root, name), "utf8"))
  if (holds("package.json", /"scripts"[\s\S]*"test"\s*:\s*"(?!echo \\"Error)/)) {
    const used = Object.entries(LOCK_FILES).find(
      ([name, lock]) => has(lock) && Bun.which(name, { PATH: env.PATH ?? "" }),
    )
    return used ? `${used[0]} run test` : "npm test"
  }
  if (has("Cargo.toml")) return "cargo test"
  if (has("go.mod")) return "go test ./..."
  if (PYTHON_FILES.some(has)) return "python3 -m pytest"
  return holds("Makefile", /^test\s*:/m) ? "make test" : undefined
}

/** The tests that the summaries of common runners report. */
export function countTests(whole: string): TestRun["counts"] {
  const output = whole.match(SUMMARY)?.join("\n") ?? ""
  const sum = (pattern: RegExp): number =>
    [...output.matchAll(pattern)].reduce((total, [, before, after]) => total + Number(before ?? after), 0)
  // Python's unittest gives only the total, and those that did not pass.
  const ran = sum(/^Ran (\d{1,9}) tests? in /gm)
  const failed = ran
    ? sum(/(?<=^FAILED \(.{0,40})(?<!expected )(?:failures|errors)=(\d{1,9})/gm)
    : sum(/\b(\d{1,9}) fail(?:ed|ing)?\b|^[#ℹ] fail (\d{1,9})$/gm)
  const passed = ran
    ? Math.max(0, ran - failed - sum(/(?<=^(?:OK|FAILED) \(.{0,60})skipped=(\d{1,9})/gm))
    : sum(/\b(\d{1,9}) pass(?:ed|ing)?\b|^[#ℹ] pass (\d{1,9})$/gm)
  return passed + failed > 0 ? { passed, failed } : null
}

export async function runTests({ shell }: Workspace, command: string, signal: AbortSignal): Promise<TestRun> {
  const { exit, output } = await shell.run(command, OUTPUT_TOKENS.counted, signal)
  return { exit, output: clip(output, OUTPUT_TOKENS.kept), counts: countTests(output) }
}

/** A command that fails may show the very bug. One that cannot run, or cannot finish, could pick nothing. */
export function refuseUnusable(command: string, { exit, output }: TestRun, lacking: readonly string[]): void {
  if (typeof exit === "number" && exit !== 126 && exit !== 127 && (exit === 0 || !NOTHING_TO_RUN.test(output))) return
  const advice =
    exit === "timeout"
      ? "Name fewer tests with --test, or raise sandbox.timeout_ms. If the bug is a hang, put `timeout 20` before the command."
      : "Install the project's dependencies, or name another command with --test."
  const hint = lacking.length
    ? ` The sandbox lacks what git ignores, such as ${lacking[0]}, unless sandbox.paths names it.`
    : ""
  throw new Refusal(
    `The test command \`${command}\` cannot run in the sandbox (${describeExit(exit)}), so no model was asked. ${advice}${hint}\n${clip(output, 200)}`,
  )
}
