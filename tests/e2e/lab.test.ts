import { describe, expect, test } from "bun:test"
import { existsSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { HOSTS } from "../support/hosts.ts"
import { realHost } from "../support/real-host.ts"
import { until } from "../support/scratch.ts"
import { isSeat, leadCalling, planning } from "../support/scripts.ts"

const files = {
  ".opencode/design-lab.json": {
    models: [{ model: "scripted/alpha", variant: "high" }, "scripted/beta", { model: "scripted/gamma", variant: null }],
  },
}

describe.each(HOSTS)("OpenCode %d", (version) => {
  test("/design-lab:ask runs at once with --workflow, and otherwise lets the chat's model choose", async () => {
    const s = await realHost(version, { script: planning(), files })
    expect(await s.chat.command("design-lab:ask", "--workflow plan Add OAuth login")).toContain(
      "Expert 1 is scripted/alpha#high: plans/alpha.md",
    )
    expect(s.calls.every(isSeat)).toBe(true)

    s.provider.script = leadCalling("design_lab_run", { workflow: "blind_review" }, planning())
    await s.chat.command("design-lab:ask", "anonymously review the latest plans")
    const told = await until(() => s.calls.find(({ results }) => results.length))
    expect(told.prompt).toMatch(/^anonymously review the latest plans\s+\(Call design_lab_run/)
    expect(told.results[0]).toMatch(/\| 1 \| Plan . \| scripted\/alpha/)
    expect(told.raw).not.toContain("load the design-lab skill")
    expect(await s.chat.command("design-lab:init")).toContain("already exists")
  })

  test("a prompt for several models is nudged once towards the skill, which loads", async () => {
    const s = await realHost(version, { script: leadCalling("skill", { name: "design-lab", id: "design-lab" }) })
    expect(await s.chat.say("review current changes with multiple models")).toContain("Call `design_lab_run` once")
    await s.chat.say("thanks")
    expect(s.calls.map(({ raw }) => raw.split("load the design-lab skill").length - 1)).toEqual([1, 1, 1, 1])
  })

  test("the journal and the wiki go to the chat's model", async () => {
    const s = await realHost(version)
    await s.chat.command("debate", "Which database?")
    await s.chat.command("design-lab:journal")
    await until(() => s.calls.some(({ prompt }) => /<decision.*Use PostgreSQL.*\.journal\//s.test(prompt)))
    await s.chat.command("design-lab:repowiki")
    expect(await until(() => s.calls.find(({ prompt }) => prompt.includes(".repowiki/")))).toMatchObject({
      model: "lead",
    })
  })

  test("design_lab has no fixed model, and a model's subagent only reads, whatever the user allows", async () => {
    const delegate = (agent) => [
      version === 1 ? "task" : "subagent",
      { description: "Ask", prompt: "Look.", subagent_type: agent, agent },
    ]
    const snoop = [
      ["write", { filePath: "made", path: "made", content: "x" }],
      ...["to-env", "a.txt"].map((path) => ["moot_read", { path }]),
      ["read", { filePath: ".env", path: ".env" }],
    ]
    const script = (call) => {
      if (call.results.length || call.system.includes("You run the design lab")) return "Done."
      return { tools: call.model === "alpha" ? snoop : [delegate("design_lab_model_alpha"), delegate("design_lab")] }
    }
    const s = await realHost(version, {
      script,
      files: { ...files, ".env": "HIDDEN", "a.txt": "OPEN" },
      config: { permission: { "*": "allow" } },
      prepare: (root) => symlinkSync(".env", join(root, "to-env")),
    })
    await s.chat.say("Go.")
    const reader = s.calls.findLast(({ model }) => model === "alpha")
    expect([reader.tools.toSorted(), reader.body.reasoning_effort, existsSync(join(s.root, "made"))]).toEqual([
      ["moot_glob", "moot_grep", "moot_read"],
      "high",
      false,
    ])
    expect([reader.raw.includes("OPEN"), reader.raw.includes("HIDDEN")]).toEqual([true, false])
    expect(s.calls.find(({ system }) => system.includes("You run the design lab"))).toMatchObject({
      model: "lead",
      tools: expect.arrayContaining(["design_lab_run"]),
    })
  })
})
