import { Client } from "@modelcontextprotocol/client"
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"
import { HOSTS } from "../support/hosts.ts"
import { isolatedEnv, projectFor } from "../support/opencode.ts"
import { scriptedProvider } from "../support/provider.ts"
import { commitAll } from "../support/scratch.ts"
import { MOOT } from "../support/shell.ts"
import { median, report, timed } from "./measure.ts"

/* What a call of `ask` takes over MCP, with two models that answer at once. */

export async function mcp() {
  const rows = []
  for (const version of HOSTS) {
    const provider = await scriptedProvider(() => "An answer.")
    const settings = { models: ["scripted/alpha", "scripted/beta"] }
    const [first, second] = [1, 2].map(() => commitAll(projectFor(provider, { settings })))
    const client = new Client({ name: "bench", version: "0" })
    const transport = new StdioClientTransport({ command: MOOT, args: ["mcp"], env: isolatedEnv(version) })
    async function ask(directory) {
      const { isError, content } = await client.callTool({ name: "ask", arguments: { directory, prompt: "Which?" } })
      if (isError) throw new Error(content[0].text)
    }
    rows.push({
      OpenCode: version,
      "Connecting, ms": await timed(() => client.connect(transport)),
      "First call": await timed(() => ask(first)),
      "Second call": await timed(() => ask(first)),
      "Later calls": await median(5, () => ask(first)),
      "First in another folder": await timed(() => ask(second)),
    })
    await client.close()
  }
  report("MCP", rows)
}
