import { describe, expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { Client } from "@modelcontextprotocol/client"
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"
import { HOSTS } from "../support/hosts.ts"
import { isolatedEnv, projectFor } from "../support/opencode.ts"
import { scriptedProvider } from "../support/provider.ts"
import { readRun } from "../support/real-host.ts"
import { commitAll, scratch, until, write } from "../support/scratch.ts"
import { debater, planning } from "../support/scripts.ts"
import { MOOT } from "../support/shell.ts"

const models = ["scripted/alpha", "scripted/beta"]

async function session(version, settings = {}) {
  const provider = await scriptedProvider(planning())
  const files = { ".gitignore": "private.txt\n", "private.txt": "HIDDEN\n" }
  const project = () => commitAll(projectFor(provider, { files, settings: { models, ...settings } }))
  const env = isolatedEnv(version)
  const transport = new StdioClientTransport({ command: MOOT, args: ["mcp", "--wait", "2"], cwd: env.HOME, env })
  const client = new Client({ name: "test", version: "0" })
  await client.connect(transport)
  const root = project()
  const ask = async (name, input, options) => {
    const { content, isError } = await client.callTool({ name, arguments: { directory: root, ...input } }, options)
    return (isError ? "ERROR " : "") + content[0].text
  }
  async function finish(name, input, options) {
    const text = await ask(name, input, options)
    const run = /^Run (\S+) is still going/.exec(text)?.[1]
    return run ? finish("result", { run }, options) : text
  }
  const servers = () =>
    Bun.spawnSync(["pgrep", "-P", String(transport.pid)])
      .stdout.toString()
      .trim()
      .split("\n")
  return { provider, project, root, client, ask, finish, servers, [Symbol.asyncDispose]: () => client.close() }
}

describe.each(HOSTS)("OpenCode %d", (version) => {
  test("one OpenCode serves every tool and folder, with progress, short results and a model's rights", async () => {
    await using s = await session(version, { limits: { max_cost: 0.5 } })
    const { provider } = s
    const progress = []
    const onprogress = ({ message }) => progress.push(message)
    expect(await s.finish("ask", { prompt: "Which? @private.txt" }, { onprogress })).toContain("## Summary")
    expect(progress.join()).toContain("alpha answered")
    const [server] = s.servers()

    const other = s.project()
    write(other, { "a.js": "changed\n" })
    provider.script = (call) => (call.phase === "review" ? "NONE FOUND" : planning()(call))
    const [plan, review] = await Promise.all([
      s.finish("plan", { prompt: "Add it" }),
      s.finish("review", { directory: other }),
    ])
    expect([plan, review, s.servers()]).toEqual([
      expect.stringContaining("Final plan"),
      expect.stringContaining("Approve"),
      [server],
    ])
    expect(await s.ask("result", { directory: other, run: "last" })).toContain("Approve")

    provider.script = (call) => `${"很长的句子。\n\n".repeat(1500)}${debater()(call)}`
    const long = await s.finish("debate", { topic: "Which?", rounds: 1 })
    expect([Buffer.byteLength(long) <= 24_000, long]).toEqual([true, expect.stringContaining("Shortened")])

    for (const [name, input, said] of [
      ["ask", { prompt: "It", files: ["private.txt"] }, "git ignores it"],
      ["ask", { prompt: "It", prove: true }, "unknown key"],
      ["review", { pr: 7, post: true }, "unknown key"],
      ["ask", { prompt: "It", directory: "." }, "absolute"],
      ["ask", { prompt: "It", directory: scratch({ config: "HIDDEN" }) }, "no git repository"],
    ])
      expect(await s.finish(name, input)).toMatch(new RegExp(`^ERROR .*${said}`, "s"))
    expect(provider.calls.filter(({ raw, tools }) => raw.includes("HIDDEN") || tools.includes("moot_run"))).toEqual([])

    provider.script = () => ({ text: "Dear.", usage: { prompt_tokens: 300_000, completion_tokens: 10 } })
    expect(await s.finish("ask", { prompt: "It" })).toContain("The runs of this session have")
    expect(await s.finish("ask", { prompt: "It", directory: other })).toMatch(/^ERROR .*Start no other/)
  })

  test("a slow run answers with its id, and a cancelled call or a closed client pauses it", async () => {
    await using s = await session(version)
    s.provider.script = () => ({ hang: true })
    const open = () => s.provider.calls.filter((call) => call.open).length
    const cancel = new AbortController()
    const [, run] = /^Run (\S+) is still going/.exec(await s.ask("ask", { prompt: "First" }))
    await until(() => open() === 2)
    const waiting = s.ask("result", { run }, { signal: cancel.signal }).catch(() => "cancelled")
    await s.client.listTools()
    cancel.abort()
    expect(await waiting).toBe("cancelled")
    await until(() => readRun(s.root).pause && open() === 0)

    await s.ask("ask", { prompt: "Second" })
    await until(() => open() === 2)
    const [server] = s.servers()
    await s.client.close()
    await until(() => !existsSync(join("/proc", server)) && open() === 0)
    expect(readRun(s.root)).toMatchObject({ input: { topic: "Second" }, pause: { reason: "stopped" } })
  })
})
