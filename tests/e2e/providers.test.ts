import { describe, expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { fold } from "../../lib/log/fold.ts"
import { liveView } from "../../lib/render/live.ts"
import { prose, proseFile } from "../bench/prose.ts"
import { HOSTS } from "../support/hosts.ts"
import { BINARIES } from "../support/opencode.ts"
import { inputCost, mockOf } from "../support/protocols.ts"
import { scriptedProvider } from "../support/provider.ts"
import { realHost } from "../support/real-host.ts"
import { commitAll, git, scratch } from "../support/scratch.ts"
import { debater } from "../support/scripts.ts"
import { MOOT, moot, start } from "../support/shell.ts"

const CLAUDE = { "claude-x": {} }
const firstThen = (failure) => {
  let calls = 0
  return () => (calls++ ? "Advice." : failure)
}

async function on(version, protocol, script, { models, ...project } = {}) {
  const mock = await mockOf(protocol, script, models)
  const s = await realHost(version, { ...project, config: { ...mock.config, ...project.config } })
  return { ...s, mock, advise: () => s.chat.command("moot", "advise Why?") }
}

/** The scripted provider under another name, with other models. */
async function named(version, name, models, script, settings) {
  const provider = await scriptedProvider(script)
  const own = { npm: "@ai-sdk/openai-compatible", options: { baseURL: provider.url, apiKey: "x" }, models }
  const config = { enabled_providers: [name], model: `${name}/${Object.keys(models)[0]}`, provider: { [name]: own } }
  const s = await realHost(version, { config, settings })
  provider.roots.push(s.root)
  return { ...s, provider, calls: provider.calls }
}

describe.each(HOSTS)("OpenCode %d", (version) => {
  test.concurrent("a wait in Gemini's body is sat out and shown, and its bad key is a matter of login", async () => {
    const details = [{ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: "9s" }]
    const s = await on(
      version,
      "google",
      firstThen({ status: 429, error: { code: 429, message: "Quota", status: "RESOURCE_EXHAUSTED", details } }),
    )
    expect([await s.advise(), s.mock.calls.length]).toEqual([expect.stringContaining("Advice."), 2])
    const run = s.run()
    const refusedAt = run.events.findIndex(({ type }) => type === "turn.errored")
    const waiting = { ...run, ...fold(run.id, run.events.slice(0, refusedAt + 1)) }
    expect(liveView(waiting, 0).status).toContain("rate limit, waiting 9.0 s")
    s.mock.script = () => ({
      status: 400,
      error: { code: 400, message: "API key not valid.", status: "INVALID_ARGUMENT" },
    })
    expect([await s.advise(), s.mock.calls.length]).toEqual([expect.stringContaining("auth, HTTP 400"), 3])
  })

  test.concurrent("a fallback takes over from a rate limit at once, and errors inside a stream are retried", async () => {
    const limited = {
      status: 429,
      headers: { "retry-after": "12" },
      error: { type: "rate_limit_error", message: "Slow down" },
    }
    const settings = { advisor: { model: { model: "anthropic/claude-x", fallback: ["anthropic/claude-y"] } } }
    const s = await on(version, "anthropic", firstThen(limited), { models: { ...CLAUDE, "claude-y": {} }, settings })
    await s.advise()
    expect(s.mock.calls.map(({ body }) => body.model)).toEqual(["claude-x", "claude-y"])
    for (const streamError of ["overloaded_error", "api_error"]) {
      s.mock.script = firstThen({ streamError })
      await s.advise()
      expect(JSON.stringify([...s.run().turns.values()])).not.toContain("claude-y")
    }
  })

  test.concurrent("OpenAI's used-up quota is not retried, and a reasoning model gets no temperature", async () => {
    const refusal = {
      status: 429,
      error: { type: "insufficient_quota", code: "insufficient_quota", message: "You exceeded your current quota" },
    }
    const config = { agent: { advocate: { mode: "subagent", temperature: 0.2 } } }
    const s = await on(version, "openai", () => refusal, {
      models: { "gpt-5": { reasoning: true, temperature: false } },
      config,
    })
    expect(await s.chat.command("debate", "--option x --option y Which?")).toContain("auth, HTTP 429")
    expect(s.mock.calls.map(({ body }) => body.temperature)).toEqual([undefined, undefined])
  })

  test.concurrent("Anthropic's cache is written only where it is read again", async () => {
    let turn = 0
    const script = ({ raw }) => `${prose(`${turn++}`, 2400)}\nVOTE: ${raw.includes("You are critic") ? "y" : "x"}`
    const settings = { termination: { enable_stalemate_detection: false } }
    const s = await on(version, "anthropic", script, {
      models: CLAUDE,
      settings,
      files: { "a.md": prose("a", 50_000) },
    })
    const share = async (...command) => {
      s.mock.calls.length = 0
      await s.chat.command(...command)
      const { paid, uncached } = inputCost(s.mock.calls)
      return paid / uncached
    }
    expect(await share("debate", "--file a.md --option x --option y Which?")).toBeLessThan(0.55)
    expect(s.mock.calls.map(({ body }) => body.tool_choice?.type === "none")).toEqual([
      false,
      false,
      true,
      true,
      true,
      true,
      true,
    ])
    expect(await share("debate", "--option x --option y Which?")).toBe(1)
    expect(await share("moot", "advise --file a.md Which?")).toBe(1)
  })

  test.concurrent("a cap also holds for a model that thinks", async () => {
    const cost = { input: 15, output: 75 }
    const mock = await mockOf(
      "anthropic",
      () => ({ status: 401, error: { type: "authentication_error", message: "No" } }),
      {
        "claude-sonnet-4-5-own": { reasoning: true, cost, limit: { context: 200_000, output: 64_000 } },
      },
    )
    const { config } = mock
    const s = await realHost(version, { config, settings: { default_variant: "max", limits: { max_cost: 1 } } })
    await s.chat.command("debate", "Which?")
    const { max_tokens, thinking } = mock.calls[0].body
    expect((max_tokens * cost.output) / 1e6).toBeLessThan(1)
    expect(thinking.budget_tokens).toBeLessThan(max_tokens)
  })

  test.concurrent("a seat that reads a little pays for no cache, and one that reads on saves by it", async () => {
    const files = Object.fromEntries(Array.from({ length: 16 }, (_, name) => [`${name}.txt`, proseFile(name, 5000)]))
    const s = await on(version, "anthropic", () => "", { models: CLAUDE, files })
    const share = async (reads) => {
      s.mock.calls.length = 0
      s.mock.script = () => (s.mock.calls.length > reads ? "Advice." : { read: `${s.mock.calls.length - 1}.txt` })
      await s.advise()
      const { paid, uncached } = inputCost(s.mock.calls)
      return paid / uncached
    }
    expect(await share(2)).toBe(1)
    expect(await share(16)).toBeLessThan(0.5)
  })

  test.concurrent("a local server gets one request at a time, a small prompt, no tools where it has none, and its own ending", async () => {
    const script = async (call) => {
      if (call.tools.length) return { status: 400, message: `${call.model} does not support tools` }
      await Bun.sleep(250)
      return { text: "An answer.", finish: "eos" }
    }
    const settings = { models: ["ollama/plain", "ollama/silent", "ollama/plain"], limits: { silence_ms: 100 } }
    const s = await named(
      version,
      "ollama",
      { plain: { tool_call: false }, silent: { tool_call: true } },
      script,
      settings,
    )
    await s.chat.command("moot", "ask Which?")
    expect(s.summary()).toMatchObject({ outcome: "answered", provisional: false })
    expect([
      s.provider.peak,
      s.calls.filter(({ tools }) => tools.length).map(({ model }) => model),
      s.calls.length,
    ]).toEqual([1, ["silent"], 5])
    expect(s.run().input.judge.window).toBeLessThan(4096)
  })

  test.concurrent("Zen's refusal of a free model is explained, in the error and by doctor", async () => {
    const refusal = { status: 403, message: "OpenCode's free tier can only be used from within OpenCode" }
    // The tests' OpenCode 2 hides every model of this provider that has no price.
    const cost = { input: version - 1, output: 0 }
    const s = await named(version, "opencode", { "made-up-free": { cost } }, () => refusal)
    const said = await s.chat.command("moot", "advise Why?")
    expect([said, s.calls.length]).toEqual([expect.stringContaining("Connect a provider with /connect"), 1])
    expect(said).not.toContain("resume")
    const free = await named(version, "opencode", { "made-up-free": { cost: { input: 0, output: 0 } } }, () => refusal)
    const doctor = await moot(free.root, ["doctor"], { ...s.server.env, OPENCODE_DISABLE_FREE_MODELS: "0" })
    expect(doctor.out).toMatch(/free models.*1 fault/s)
  })

  test("a shell's seats have one parent session, so Copilot bills none of their turns as a user's", async () => {
    const s = await named(version, "github-copilot", { "made-up": {} }, () => "An answer.")
    const env = { ...s.server.env, OPENCODE_DISABLE_DEFAULT_PLUGINS: "0" }
    expect((await moot(s.root, ["ask", "Which?"], env)).code).toBe(0)
    expect(s.calls.map(({ headers }) => headers["x-initiator"])).toEqual(Array(3).fill("agent"))
    const parents = s.calls.map(({ headers }) => headers["x-parent-session-id"])
    expect(parents).toEqual(Array(3).fill(expect.stringMatching(/^ses_/)))
    expect([new Set(parents).size, (await s.chat.sessions()).some(({ id }) => id === parents[0])]).toEqual([1, false])
  })

  test("in a large repository seats sit where no snapshot is taken, and start no second MCP server", async () => {
    const starts = join(scratch(), "starts")
    const files = Object.fromEntries(
      Array.from({ length: 1500 }, (_, index) => [`src/${"long-name-".repeat(20)}${index}.txt`, ""]),
    )
    const config = { mcp: { counted: { type: "local", command: ["sh", "-c", `echo "$PWD" >> ${starts}`] } } }
    const script = (call) =>
      call.round === 1 && !call.results.length ? { tools: [["moot_read", { path: "a.txt" }]] } : debater()(call)
    const s = await realHost(version, {
      script,
      files: { ...files, "a.txt": "READ ME" },
      config,
      prepare: commitAll,
      settings: { keep_sessions: true },
    })
    await s.chat.say("Hello")
    expect(await s.chat.command("debate", "--rounds 1 Which?")).toContain("the seats read 1 file")
    expect(s.calls.filter(({ results }) => results.join().includes("READ ME"))).toHaveLength(2)
    expect(s.calls.filter(({ raw }) => raw.includes(".moot"))).toEqual([])
    expect([
      readFileSync(starts, "utf8").includes(".moot"),
      git(s.root, "status", "--short").includes(".moot"),
    ]).toEqual([false, false])
    const all = await s.chat.call(
      "GET",
      version === 1 ? "/session?scope=project" : `/api/session?parentID=${s.chat.id}`,
    )
    const seats = (all.data ?? all).filter(({ parentID }) => parentID === s.chat.id)
    expect(seats.map((seat) => seat.directory ?? seat.location.directory)).toEqual(
      Array(4).fill(join(s.root, ".moot/seats")),
    )
  })
})

test("npm's bin starts without a POSIX shell", async () => {
  const script = `Object.defineProperty(process, "execve", { value: undefined }); await import(${JSON.stringify(`${MOOT}.js`)})`
  const env = { PATH: `${dirname(Bun.which("node"))}`, MOOT_OPENCODE: BINARIES[2] }
  expect(
    await start(["node", "--input-type=module", "-e", script, "--", "moot", "nope"], { cwd: scratch(), env }),
  ).toMatchObject({ code: 2, err: expect.stringContaining('Unknown verb "nope"') })
})
