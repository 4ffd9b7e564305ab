import { describe, expect, test } from "bun:test"
import { HOSTS } from "../support/hosts.ts"
import { realHost } from "../support/real-host.ts"
import { isSeat, leadCalling, reviewing } from "../support/scripts.ts"

describe.each(HOSTS)("OpenCode %d", (version) => {
  const leadCalls = (s) => s.calls.filter((call) => !isSeat(call)).length

  test("ricks starts by mention, command, tool and shell, and not from a mention in code", async () => {
    const script = reviewing({ "reviewer-1": "rollback" })
    const s = await realHost(version, { script, config: { ricks: { models: ["scripted/alpha", "scripted/beta"] } } })
    await s.chat.say("We run on Postgres. What does `@ricks` do?")
    expect(s.calls.map(isSeat)).toEqual([false])

    await s.chat.say("Ask @ricks for a rollout plan.")
    expect(s.summary()).toMatchObject({
      kind: "ricks",
      topic: "a rollout plan.",
      outcome: "consensus",
      verdict: "step 1\nrollback",
    })
    expect(s.calls[1].prompt).toContain("[user] We run on Postgres.")
    expect(leadCalls(s)).toBe(version === 1 ? 1 : 2)

    expect(await s.chat.command("ricks", "Plan it")).toContain("## Final answer")
    s.provider.script = leadCalling("ricks", { task: "By tool" }, script)
    expect(await s.chat.say("Go.")).toContain("reviewer-2 | scripted/beta | 1 | 0 | 0")
    expect(s.calls.at(-1).raw).toContain("Task: a rollout plan.")
    expect(await s.moot("ricks", "From a shell")).toMatchObject({
      code: 0,
      out: expect.stringContaining("Task: From a shell"),
    })
  })

  test("setup lists connected models and saves, with no model call by command", async () => {
    const s = await realHost(version, { script: reviewing(), settings: {} })
    const listed = await s.chat.command("moot", "setup")
    expect(listed).toMatch(/scripted\/alpha \| .*high.* \| \$1 \/ \$2.*scripted\/unpriced \| .* \| unknown/s)
    expect([listed.includes("moot/command"), s.calls]).toEqual([false, []])
    await s.chat.say("@ricks setup\n- [x] scripted/gamma\nmax rounds: 2")
    expect(leadCalls(s)).toBe(version - 1)
    expect(await s.chat.command("ricks", "Plan it")).toContain("reviewer-1 (scripted/gamma)")
  })

  test("the advisor sees the chat up to the call, is hinted at, leaves no session, and keeps to its budget", async () => {
    const lead = (call) =>
      [
        { tools: [["read", { filePath: "a.txt", path: "a.txt" }]] },
        { tools: [["advisor", { question: "Who validates?" }]] },
      ][call.results.length] ?? call.results.at(-1)
    const script = (call) => (isSeat(call) ? "Invert the dependency." : lead(call))
    const s = await realHost(version, {
      script,
      files: { "a.txt": "The fact." },
      settings: { keep_sessions: true, advisor: { model: "scripted/gamma" } },
    })
    expect(await s.chat.say("Split the module.")).toStartWith("Invert the dependency.")
    const advice = s.calls.find(isSeat)
    expect(advice).toMatchObject({
      model: "gamma",
      prompt: expect.stringMatching(/\[user\] Split the module\..*\[tool\] read.*The fact\./s),
    })
    expect([s.calls[0].system, advice.system].map((system) => system.includes("Call `advisor`"))).toEqual([true, false])
    expect(await s.chat.children()).toEqual([])
    expect(await s.chat.say("Again.")).toContain("has used its 1 advisor call")
  })
})
