import { expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { marked } from "marked"
import { HOSTS } from "../support/hosts.ts"
import { cloned, succeed, userEnv } from "../support/install.ts"
import { SERVERS_VARIABLE, serve } from "../support/opencode.ts"
import { realHost } from "../support/real-host.ts"
import { commitAll, REPO, scratch, write } from "../support/scratch.ts"
import { codeReviewing, debater, planning } from "../support/scripts.ts"

/* The README and the getting-started page, followed as a newcomer would. */

const read = (path) => readFileSync(join(REPO, path), "utf8")

/** Every line of a page's code blocks, and each piece of inline code that is a command. The sample output is a quote. */
function commandsIn(page) {
  const commands = []
  const tokens = marked.lexer(read(page)).filter(({ type }) => type !== "blockquote")
  marked.walkTokens(tokens, ({ type, text }) => {
    if (type === "code") commands.push(...text.split("\n"))
    if (type === "codespan" && /^(?:[/@]\w|(?:moot|npm|opencode|git) )/.test(text)) commands.push(text)
  })
  return commands
}

/** These two work on this repository itself, and have their own tests below. */
const isForDevelopers = (command) => /^npm (?:test|run demo)\b/.test(command)
const isInstall = (command) => /^(?:opencode|npm) /.test(command)
const withScriptedModels = (command) =>
  command.replace("openai/gpt-5", "scripted/alpha").replace("anthropic/claude-opus-4-5", "scripted/beta")

function script(call) {
  if (call.phase === "work")
    return call.results.length ? "Mended." : { tools: [["moot_write", { path: "url.txt", content: "slash/\n" }]] }
  if (call.input?.protocol === "solve") return "PICK: A"
  if (call.input?.protocol === "review") return codeReviewing()(call)
  if (call.input?.protocol === "discuss") return debater()(call)
  return ["plan", "scoring"].includes(call.phase) ? planning()(call) : "An answer about PostgreSQL."
}

/** What a command must print to have worked. A new command in the manual needs a line here. */
const EXPECTED = [
  [/ --help$/, /help all|Usage: /],
  [/ --dry-run /, /No model was called/],
  [/doctor/, /No faults found/],
  [/moot setup /, /Saved to .*yes \| scripted\/alpha/s],
  [/debate .*@README/, /## Verdict.*1 attached file/s],
  [/debate/, /## Verdict.*Consensus/s],
  [/followup/, /## Answer/],
  [/moot ask/, /## Summary.*2 of 2 seats answered/s],
  [/moot plan/, /## Final plan.*final-plan\.md/s],
  [/moot solve/, /## Winner.*moot apply/s],
  [/moot review/, /## Verdict\s+Approve/],
  [/moot hook install/, /Installed pre-commit and pre-push/],
  [/moot list/, /debate \| consensus/],
  [/moot search/, /PostgreSQL or MySQL/],
  [/moot show/, /## Run/],
  [/moot export/, /Wrote run \w+ to .*report\.html/],
]

test.each(HOSTS)(
  "on OpenCode %d, every command of the README and the getting-started page works",
  async (version) => {
    const pages = ["README.md", "docs/getting-started.md"].map((page) =>
      commandsIn(page).filter((each) => !isForDevelopers(each)),
    )
    const prefix = scratch()
    const base = userEnv(version)
    const env = { ...base, npm_config_prefix: prefix, PATH: `${prefix}/bin:${base.PATH}` }
    const inShell = (command, cwd) => succeed(["bash", "-c", command], { cwd, env })

    const installs = [...new Set(pages.flat().filter(isInstall))]
    const clone = cloned()
    for (const command of installs.filter((each) => !/# OpenCode/.test(each) || each.includes(`# OpenCode ${version}`)))
      await inShell(command, clone)

    const server = await serve(version, env)
    for (const commands of pages) {
      const files = { "README.md": "A design.\n", Makefile: "test:\n\tgrep slash/ url.txt\n", "url.txt": "slash\n" }
      const s = await realHost(version, { server, script, files, config: { plugin: undefined }, prepare: commitAll })
      write(s.root, { "sum.js": "export const sum = 1\n" })
      for (const command of commands.filter((each) => !isInstall(each)).map(withScriptedModels)) {
        const [, slash, text] = /^\/(\S+) (.*)/.exec(command) ?? []
        const output = await (slash ? s.chat.command(slash, text) : inShell(command, s.root))
        const [, expected = "a line in EXPECTED"] = EXPECTED.find(([pattern]) => pattern.test(command)) ?? []
        expect(output, command).toMatch(expected)
      }
      expect(existsSync(join(s.root, "report.html"))).toBe(true)
    }
    await server.kill()
  },
  240_000,
)

test("the README's sample is what its demo prints, and its test command is the one that CI runs", async () => {
  const [demo, tests] = commandsIn("README.md").filter(isForDevelopers)
  const withoutIds = (text) => text.replace(/--run \w+/, "--run")
  const sample = marked.lexer(read("README.md")).findLast(({ type }) => type === "blockquote").text
  // The demo ends its OpenCode, so it must start its own. It must not reinstall what other tests are running.
  const env = { ...process.env, [SERVERS_VARIABLE]: "[]", npm_config_dry_run: "true", npm_config_offline: "true" }
  expect(withoutIds(await succeed(["bash", "-c", demo], { cwd: REPO, env }))).toContain(withoutIds(sample))
  expect(read(".ci/run").split("\n")).toContain(tests)
})
