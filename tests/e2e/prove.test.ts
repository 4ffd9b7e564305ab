import { describe, expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { PROJECTS, setUpBug } from "../support/buggy-projects.ts"
import { HOSTS } from "../support/hosts.ts"
import { realHost } from "../support/real-host.ts"
import { listProcesses, withProof } from "../support/sandbox.ts"
import { until } from "../support/scratch.ts"
import { finding, isSeat } from "../support/scripts.ts"

const settings = { models: ["scripted/alpha", "scripted/beta"] }

describe.each(HOSTS)("OpenCode %d", (version) => {
  for (const [name, project] of Object.entries(PROJECTS)) {
    const { needs, file, text, script } = project
    test.skipIf(!Bun.which(needs))(`a bug in ${name} is run, proved, and mended (needs ${needs})`, async () => {
      const reviewer = ({ phase, model, prompt, results }) => {
        if (phase === "check") return `EVIDENCE: ${file}:1\nCHECK: confirmed`
        if (model !== "alpha" || !/^\d+ \+.*a - b/m.test(prompt)) return "NONE FOUND"
        if (results.length === 0) return { tools: [["moot_run", { command: script }]] }
        return withProof(
          finding({ title: "add subtracts", file, quote: /^\d+ \+(.*a - b.*)/m.exec(prompt)[1].trim() }),
          script,
          "a - b",
          "a + b",
        )
      }
      const prepare = (root) => setUpBug(root, project)
      const s = await realHost(version, { script: reviewer, settings, prepare })

      expect(await s.chat.command("moot", "review --prove")).toContain("Before the change it passes")
      const { findings, commands } = s.summary()
      expect(findings).toMatchObject([{ title: "add subtracts", proved: true, blocks: true }])
      expect(commands).toMatchObject([{ command: script, output: expect.stringMatching(/assert/i) }])

      await s.chat.command("moot", "apply 1")
      expect(readFileSync(join(s.root, file), "utf8")).toBe(text)
      await Bun.write(join(s.root, file), `${text}\n`)
      expect(await s.chat.command("moot", "review --prove")).toContain("Its proof passes now")
      expect(s.summary().outcome).toBe("approve")
    })
  }

  test("only a seat of a run with --prove is offered the tool, and a stop ends its command", async () => {
    const mark = `sleep 6${Math.random().toFixed(8)}`
    const script = (call) =>
      isSeat(call) && call.tools.includes("moot_run") ? { tools: [["moot_run", { command: mark }]] } : "An answer."
    const s = await realHost(version, { script, settings })
    await s.chat.say("Hello")
    await s.chat.command("moot", "ask Which?")
    expect(
      s.calls.flatMap(({ tools }) => tools.filter((tool) => /run$|before$/.test(tool) && tool.startsWith("moot_"))),
    ).toEqual([])

    const asking = s.chat.command("moot", "ask --prove Which?")
    await until(() => listProcesses(mark).includes(mark))
    await s.moot("stop")
    await asking
    expect([s.summary().status, listProcesses(mark)]).toEqual(["paused", []])
  })
})
