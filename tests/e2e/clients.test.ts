import { expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { succeed } from "../support/install.ts"
import { isolatedEnv, projectFor } from "../support/opencode.ts"
import { mockOf } from "../support/protocols.ts"
import { scriptedProvider } from "../support/provider.ts"
import { commitAll, REPO } from "../support/scratch.ts"
import { MOOT } from "../support/shell.ts"

/* Claude Code's and Codex's own programs, set up as the manual says. Their model is scripted too, and asks the panel. */

const PROGRAMS = join(REPO, "tests/clients/node_modules/.bin")
const manual = readFileSync(join(REPO, "docs/mcp.md"), "utf8")

async function setUp(program, mock, more) {
  const provider = await scriptedProvider(() => "THE PANEL'S WORD")
  const cwd = commitAll(projectFor(provider, { settings: { models: ["scripted/alpha", "scripted/beta"] } }))
  const own = isolatedEnv(2)
  // Whatever they would fetch besides goes to the mock, which is no proxy.
  const proxies = { HTTPS_PROXY: mock.url, HTTP_PROXY: mock.url, NO_PROXY: "127.0.0.1" }
  const env = { ...own, ...proxies, ...more, PATH: [PROGRAMS, dirname(MOOT), own.PATH].join(":") }
  const run = (...args) => succeed([program, ...args], { cwd, env })
  await run(...new RegExp(`\`${program} (mcp add .*?)\``).exec(manual)[1].split(" "))
  return { run, env, input: { directory: cwd, prompt: "Which?" } }
}

test.skipIf(!existsSync(join(PROGRAMS, "claude")))("Claude Code asks the panel (needs tests/clients)", async () => {
  const mock = await mockOf("anthropic", ({ raw }) => {
    if (raw.includes("THE PANEL'S WORD")) return "It came."
    return raw.includes("tool_result") ? "It did not come." : { tools: [["mcp__moot__ask", input]] }
  })
  const own = {
    ANTHROPIC_BASE_URL: mock.url,
    ANTHROPIC_API_KEY: "made-up",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  }
  const { run, input } = await setUp("claude", mock, own)
  expect(await run("--allowedTools", "mcp__moot__ask", "--print", "Ask.")).toContain("It came.")
})

test.skipIf(!existsSync(join(PROGRAMS, "codex")))("Codex asks the panel (needs tests/clients)", async () => {
  const mock = await mockOf("openai", ({ raw }) => {
    if (raw.includes("THE PANEL'S WORD")) return "It came."
    if (raw.includes("function_call_output")) return `It did not come. ${JSON.stringify(JSON.parse(raw).input.at(-1))}`
    return { call: { namespace: "mcp__moot", name: "ask", arguments: JSON.stringify(input) } }
  })
  const { run, env, input } = await setUp("codex", mock)
  const settings = [
    'model="m"',
    'model_provider="mock"',
    `model_providers.mock={name="mock",base_url="${mock.url}"}`,
    `mcp_servers.moot.env_vars=${JSON.stringify(Object.keys(env))}`,
    'mcp_servers.moot.default_tools_approval_mode="approve"',
    "mcp_servers.moot.required=true",
  ]
  expect(await run("exec", ...settings.flatMap((setting) => ["-c", setting]), "Ask.")).toContain("It came.")
})
