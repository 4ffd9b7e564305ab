import { expect, test } from "bun:test"
import { cpSync, existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import manifest from "../../package.json"
import { mockGitHub, repositoryWithRequest, TOKEN } from "../support/github.ts"
import { cloned, succeed, userEnv } from "../support/install.ts"
import { configFor } from "../support/opencode.ts"
import { scriptedProvider } from "../support/provider.ts"
import { seesEval } from "../support/reviewing.ts"
import { git, REPO, scratch } from "../support/scratch.ts"
import { start } from "../support/shell.ts"

const actionText = readFileSync(join(REPO, "action.yml"), "utf8")
const action = Bun.YAML.parse(actionText)
const OPENCODE = `opencode-ai@${manifest.devDependencies["opencode-ai"]}`

/** Runs the action's steps in a new workspace, as a runner would. GitHub's own actions are played by git and a folder. */
async function runJob({ remote, hub, provider, cache, temporary }, secrets) {
  const workspace = scratch()
  const files = Object.fromEntries(
    ["OUTPUT", "PATH", "STEP_SUMMARY"].map((name) => [`GITHUB_${name}`, join(scratch(), "file")]),
  )
  const { GITHUB_TOKEN: _, ...runner } = hub.env
  const { model: __, plugin: ___, ...config } = configFor(provider)
  const env = {
    ...userEnv(1),
    ...runner,
    ...files,
    ...secrets,
    RUNNER_TEMP: temporary,
    OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
  }
  const defaults = Object.entries(action.inputs).map(([name, input]) => [name, input.default])
  const inputs = { ...Object.fromEntries(defaults), models: "scripted/alpha, scripted/beta", pr: "7", token: TOKEN }
  const job = { out: "", code: 0 }
  const evaluate = (expression) => {
    const found = existsSync(files.GITHUB_OUTPUT) && readFileSync(files.GITHUB_OUTPUT, "utf8").includes("found=true")
    const code = expression.replace(/^\$\{\{|\}\}$/g, "").replace(/inputs\.([\w-]+)/g, 'inputs["$1"]')
    const hashFiles = (path) => (existsSync(join(workspace, path)) ? "hash" : "")
    return new Function("inputs", "steps", "hashFiles", "cancelled", `return ${code}`)(
      inputs,
      { key: { outputs: { found } } },
      hashFiles,
      () => false,
    )
  }
  provider.roots.push(workspace)
  for (const { if: condition = "true", uses = "", run, env: own = {} } of action.runs.steps) {
    if (!evaluate(condition) || (job.code && !condition.includes("cancelled"))) continue
    if (uses.includes("checkout")) git(workspace, "clone", "-q", "--single-branch", `file://${remote}`, ".")
    if (uses.includes("cache/restore") && existsSync(cache))
      cpSync(cache, join(workspace, ".moot"), { recursive: true })
    if (uses.includes("cache/save")) cpSync(join(workspace, ".moot"), cache, { recursive: true })
    if (!run || (run.startsWith("npm install") && existsSync(join(temporary, "moot")))) continue
    const given = Object.fromEntries(Object.entries(own).map(([name, value]) => [name, evaluate(value)]))
    // The registry on loopback has no OpenCode, which is on the PATH already.
    const command = ["bash", "-eo", "pipefail", "-c", run.replace(OPENCODE, "")]
    const GITHUB_ACTION_PATH = run.includes("ACTION_PATH") ? cloned() : ""
    const { out, err, code } = await start(command, { cwd: workspace, env: { ...env, ...given, GITHUB_ACTION_PATH } })
    Object.assign(job, { out: job.out + out + err, code })
  }
  return job
}

test("the action skips without a secret, posts a review, and pays only for the edits of a second push", async () => {
  expect(actionText).toContain(OPENCODE)
  const { remote, push } = repositoryWithRequest({ "README.md": "Hello\n" })
  const provider = await scriptedProvider((call) =>
    call.phase === "check" ? "EVIDENCE: a.js:1\nCHECK: confirmed" : seesEval(call),
  )
  const hub = mockGitHub(remote, { login: null })
  const machine = { remote, hub, provider, cache: join(scratch(), "cache"), temporary: scratch() }
  push({ "a.js": "eval(first)\n", "big.js": "FIRST PUSH\n".repeat(300) })
  expect(await runJob(machine, { OPENAI_API_KEY: "" })).toEqual({
    code: 0,
    out: expect.stringContaining("::warning title=Moot skipped"),
  })

  const secrets = { SCRIPTED_API_KEY: "made-up" }
  expect(await runJob(machine, secrets)).toEqual({
    code: 1,
    out: expect.stringMatching(/Posted on.*::error file=a.js/s),
  })
  expect([
    hub.takeWrites(),
    provider.calls
      .splice(0)
      .map(({ model }) => model)
      .sort(),
  ]).toEqual([["POST /pulls/7/reviews"], ["alpha", "beta"]])

  push({ "b.js": "SECOND PUSH\n" })
  expect((await runJob(machine, secrets)).code).toBe(1)
  const read = provider.calls
    .filter(({ phase }) => phase === "review")
    .map(({ prompt }) => [/FIRST PUSH/.test(prompt), /SECOND PUSH/.test(prompt)])
  expect([read, hub.takeWrites(), hub.faults]).toEqual([Array(2).fill([false, true]), ["PUT /pulls/7/reviews/101"], []])
}, 180_000)

test.skipIf(!Bun.which("actionlint"))(
  "the manual's workflow and the action's steps pass (needs actionlint)",
  async () => {
    const blocks = [...readFileSync(join(REPO, "docs/github.md"), "utf8").matchAll(/^```yaml\n(.*?)^```/gms)]
    const inputs = Object.fromEntries(Object.keys(action.inputs).map((name) => [name, { type: "string" }]))
    // It reads an action's inputs but not its steps, so those are also given to it as a workflow.
    const steps = {
      on: { workflow_call: { inputs } },
      jobs: { all: { "runs-on": "ubuntu-latest", steps: action.runs.steps } },
    }
    const root = scratch({
      ".github/workflows/manual.yml": blocks
        .map(([, text]) => text)
        .join("")
        .replace(/OWNER\S+/, "./moot"),
      ".github/workflows/steps.yml": JSON.stringify(steps, null, 2),
      "moot/action.yml": actionText,
    })
    git(root, "init", "-q")
    expect(await succeed(["actionlint"], { cwd: root, env: process.env })).toBe("")
  },
)
