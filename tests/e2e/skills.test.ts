import { describe, expect, test } from "bun:test"
import { join } from "node:path"
import { Client } from "@modelcontextprotocol/client"
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"
import { HOSTS } from "../support/hosts.ts"
import { inProcess } from "../support/in-process.ts"
import { realHost } from "../support/real-host.ts"
import { REPO, scratch } from "../support/scratch.ts"
import { MOOT, moot, start } from "../support/shell.ts"

const input = { messages: [{ agent_name: "a", content: "I'm sure: I vote yes" }] }
const json = JSON.stringify(input)

test("the bin and the skill script take JSON as an argument or on standard input", async () => {
  const script = [process.execPath, join(REPO, "skills/consensus-skill.ts")]
  const results = [
    await moot(scratch(), ["consensus", "extractVotes", json]),
    await start([...script, "extractVotes", "-"], { stdin: `\uFEFF${json}\r\n` }),
  ]
  expect(results.map(({ out, code }) => [JSON.parse(out), code])).toEqual(Array(2).fill([{ a: true }, 0]))
  expect(await start([...script, "extractVotes", "{}"])).toMatchObject({
    code: 2,
    out: "",
    err: expect.stringContaining("messages: required"),
  })
})

test("moot mcp serves the four functions and past runs to the SDK's client", async () => {
  const t = inProcess()
  const { id } = await t.json("debate Which database?")
  const client = new Client({ name: "test", version: "0" })
  await client.connect(new StdioClientTransport({ command: MOOT, args: ["mcp"], cwd: t.root }))
  try {
    const { tools } = await client.listTools()
    expect(tools.map(({ name }) => name).join()).toBe(
      "calculateVotingConsensus,calculateDeliberationConsensus,extractVotes,extractStances,debate,ask,plan,review,list_runs,show_run,search_runs,result",
    )
    expect(tools[0].inputSchema.required).toEqual(["messages"])
    const call = async (name, args) => (await client.callTool({ name, arguments: args })).content[0].text
    expect(JSON.parse(await call("calculateVotingConsensus", input)).achieved).toBe(true)
    for (const [name, args] of [
      ["list_runs", {}],
      ["show_run", { run: "last" }],
      ["search_runs", { query: "database" }],
    ])
      expect(await call(name, args)).toContain(id)
    expect(await client.callTool({ name: "extractVotes", arguments: {} })).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining("messages") }],
    })
  } finally {
    await client.close()
  }
})

describe.each(HOSTS)("OpenCode %d", (version) => {
  test("the model loads a skill and follows it with no shell, and /moot consensus does the same", async () => {
    const script = ({ results: [skill, answer] }) => {
      if (!skill) return { tools: [["skill", { name: "extract-votes", id: "extract-votes" }]] }
      return answer ?? { tools: [["moot", { action: "consensus", query: /^extractVotes .*/m.exec(skill)[0] }]] }
    }
    const s = await realHost(version, { script })
    expect(JSON.parse(await s.chat.say("Who voted how?"))).toEqual({ a: true, b: false })
    expect(s.calls[0].raw).toMatch(/consensus-deliberation.*consensus-voting.*extract-positions/s)
    expect(await s.chat.command("moot", `consensus extractVotes '${json}'`)).toContain('"a": true')
  })
})
