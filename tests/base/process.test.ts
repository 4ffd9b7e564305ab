import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { runProcess } from "../../lib/base/process.ts"
import { until } from "../support/scratch.ts"

const sh = (script, options) => runProcess(["sh", "-c", script], options)

function isRunning(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"))
  } catch {
    return false
  }
}

test("an exit code is a value, beside both streams", async () => {
  const { exit, stdout, stderr } = await sh("cat; echo no >&2; exit 3", { stdin: "yes" })
  expect([exit, String(stdout), String(stderr)]).toEqual([3, "yes", "no\n"])
})

test.each(["yes", "yes >&2"])("%s is ended at the cap on its output", async (script) => {
  const { exit, stdout, stderr } = await sh(script, { maxBytes: 1000 })
  expect([exit, stdout.length + stderr.length < 2 ** 22]).toEqual(["output_limit", true])
})

test.each([
  ["stopped", () => ({ signal: AbortSignal.timeout(300) })],
  ["timeout", () => ({ signal: new AbortController().signal, timeoutMs: 300 })],
])("a program that ends as %s takes its children along, even if it has exited itself", async (ending, options) => {
  for (const rest of ["wait", "exit"]) {
    const { exit, stdout } = await sh(`sleep 100 & echo $!; ${rest}`, options())
    expect([exit, Number(stdout) > 0]).toEqual([ending, true])
    await until(() => !isRunning(Number(stdout)))
  }
})
