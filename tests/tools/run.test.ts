import { expect, test } from "bun:test"

import { runLine } from "../../lib/commands/dispatch.ts"
import { failing, inProcess } from "../support/in-process.ts"
import { sandboxEnv } from "../support/sandbox.ts"
import { commitAll, scratch, write } from "../support/scratch.ts"
import { debater, planning } from "../support/scripts.ts"

const TOKEN = `ghp_${"aZ3kQ9mX7b".repeat(3)}Lp4Tc8`

/**  Every seat that has tools runs `command`. */
function running(command, { script = debater(3), settings = {}, files = {}, env = sandboxEnv() } = {}) {
  const results = []
  const runs = async (call) => {
    if (call.reader)
      results.push(await Promise.try(() => call.reader.call("moot_run", { command })).catch(() => "no tool"))
    return script(call)
  }
  const root = commitAll(scratch({ "n.txt": "21\n", ...files }))
  const models = ["scripted/alpha", "scripted/beta"]
  return Object.assign(inProcess({ root, env, script: runs, settings: { models, ...settings } }), { results })
}

const DOUBLE = "echo $(($(cat n.txt) * 2))"

test.each([
  ["debate", debater(3)],
  ["discuss", debater(3)],
  ["ask", planning()],
  ["plan", planning()],
])("in %s every later turn gets the commands from the log, and the result counts them", async (verb, script) => {
  const t = running(DOUBLE, { script })
  const { text, json } = await t.moot(`${verb} --prove What is twice n?`)
  expect(t.results).toEqual(["42\n[exit 0]", "42\n[exit 0]"])
  const later = t.calls.filter(({ reader }) => !reader)
  expect(later.length).toBeGreaterThan(0)
  for (const { prompt } of later) expect(prompt).toContain(`$ ${DOUBLE}\n42\n[exit 0]`)
  expect(text).toContain("Ran: 2 commands")
  expect(json().commands).toMatchObject(Array(2).fill({ command: DOUBLE, exit: 0, output: "42" }))
  expect((await t.moot("export")).text).toContain("Commands that the seats ran")
})

test("a follow-up gets its parent's commands, and runs its own only if it is told to", async () => {
  const t = running(DOUBLE)
  await t.moot("debate --prove Which?")
  await t.moot("followup Why?")
  expect([t.results.at(-1), t.calls.at(-1).prompt.includes("42\n[exit 0]")]).toEqual(["no tool", true])
  expect((await t.json("followup --prove Why?")).commands).toHaveLength(2)
})

test("it is off by default, a model cannot turn it on, and the user's setting can", async () => {
  const t = running(DOUBLE)
  await t.moot("debate Which?")
  await expect(t.tool("group_discuss", { topic: "Which?", prove: true })).rejects.toThrow("unknown key")
  await expect(t.tool("design_lab_run", { workflow: "code_review", prove: true })).rejects.toThrow("unknown key")
  await expect(runLine("ask --prove Which?", { ...t.context(), isModelsShell: true })).rejects.toThrow("Only the user")
  expect(new Set(t.results)).toEqual(new Set(["no tool"]))

  await t.moot("debate --prove Which?")
  await expect(runLine("fork", { ...t.context(), isModelsShell: true })).rejects.toThrow("only the user")

  t.settings.prove = true
  await t.tool("group_discuss", { topic: "Which?" })
  expect(t.results.at(-1)).toBe("42\n[exit 0]")
  t.settings.seat_tools = "never"
  await expect(t.moot("ask Which?")).rejects.toThrow("seat_tools")
})

test("output is masked before it is cut, sent or logged", async () => {
  const command = `seq 9000; sed 's/aZ3/a\\x1b[1mZ3/' token.txt; cat token.txt; cat dist/a`
  const t = running(command, { files: { "token.txt": `${TOKEN}\n`, ".gitignore": "dist\n" } })
  write(t.root, { "dist/a": "" })
  await t.moot("debate --prove Which?")
  expect(t.results[0]).toMatch(
    /^1\n2\n.*left out to fit.*\[redacted\]\n\[redacted\]\n.*\[exit 1\]\n.*lacks them: dist\/\)$/s,
  )
  expect((await t.moot("export --format jsonl")).text).not.toContain(TOKEN.slice(8, 30))
})

test("a fallback starts in a clean copy", async () => {
  const script = (call) => (call.model === "alpha" ? failing("auth") : debater()(call))
  const models = [{ model: "scripted/alpha", fallback: ["scripted/gamma"] }, "scripted/beta"]
  const t = running("echo x >> n.txt; wc -l < n.txt", { script, settings: { models } })
  await t.moot("debate --prove Which?")
  expect(t.results).toEqual(Array(3).fill("2\n[exit 0]"))
})

test("sandbox.paths counts only in the user's global settings", async () => {
  const data = scratch({ "a.txt": "shown" })
  const env = sandboxEnv()
  const sandbox = { paths: [data] }
  const t = running(`cat ${data}/a.txt`, { env, settings: { sandbox }, files: { ".opencode/moot.json": { sandbox } } })
  expect((await t.json("debate --prove Which?")).notices).toEqual([
    expect.stringContaining("sandbox.paths was not used"),
  ])
  expect(t.results[0]).toContain("No such file")
  write(env.HOME, { ".config/opencode/moot.json": { sandbox } })
  expect([(await t.json("debate --prove Which?")).notices, t.results.at(-1)]).toEqual([[], "shown\n[exit 0]"])
})

test("a build's secret files are closed, and a virtual environment brings in no source folder", async () => {
  const files = { "Cargo.toml": "", "backend/a.py": "", ".gitignore": "target\npyvenv.cfg\nlocal.conf\n" }
  const t = running("cat target/a/{.env,secrets.yml,open} backend/local.conf", { files })
  const hidden = ["target/a/.env", "target/a/secrets.yml", "backend/local.conf", "backend/pyvenv.cfg"]
  write(t.root, { ...Object.fromEntries(hidden.map((path) => [path, "purple otter\n"])), "target/a/open": "shown\n" })
  await t.moot("debate --prove Which?")
  expect([t.results[0].includes("shown"), t.results[0].includes("otter")]).toEqual([true, false])
})
