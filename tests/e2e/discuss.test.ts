import { describe, expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { listSwitches } from "../../lib/config/parts.ts"
import { registry } from "../../lib/features/index.ts"
import { HOSTS } from "../support/hosts.ts"
import { API_KEY } from "../support/opencode.ts"
import { realHost } from "../support/real-host.ts"
import { commitAll, REPO, until } from "../support/scratch.ts"
import { debater, isSeat, leadCalling } from "../support/scripts.ts"
import { moot } from "../support/shell.ts"

describe.each(HOSTS)("OpenCode %d", (version) => {
  test("/debate calls no lead model, and its run replays and exports without OpenCode", async () => {
    const s = await realHost(version, { title: null, prepare: commitAll, files: { "AGENTS.md": "House rules." } })
    const topic = `PostgreSQL or MySQL? It's "$& $1" for @AGENTS.md`
    expect(await s.chat.command("debate", topic)).toStartWith("## Verdict\n\nUse PostgreSQL: the verdict.")
    expect(s.calls.map(isSeat)).toEqual([true, true, true, true, true])
    expect(s.calls.map(({ tools }) => tools.toSorted().join())).toEqual([
      "moot_glob,moot_grep,moot_read",
      "moot_glob,moot_grep,moot_read",
      "",
      "",
      "",
    ])
    expect(s.calls.map(({ system }) => system.includes("House rules."))).toEqual([true, true, false, false, false])
    expect(s.calls.filter(({ system }) => /lead|scripted/.test(system))).toEqual([])
    // On a busy OpenCode 1 the session that warms up the seats' folder may still be ending.
    expect((await s.chat.children()).filter(({ title }) => title !== "moot")).toEqual([])
    await until(async () => (await s.chat.children()).length === 0)

    const shown = JSON.parse((await moot(s.root, ["show", "last", "--json"])).out)
    expect(shown).toMatchObject({ topic, status: "finished", outcome: "consensus", provisional: false })
    expect((await moot(s.root, ["replay"])).out).toContain("critic argues in round 2.")
    expect((await moot(s.root, ["export", "--format", "md"])).out).toContain("## Timeline")

    expect(await s.chat.say("And now?")).toBe("The lead model answers.")
    expect(s.calls.findLast(({ tools }) => tools.includes("moot")).raw).toContain("Use PostgreSQL: the verdict.")
  })

  test("the documented tool calls work as written, and wrong arguments cost nothing", async () => {
    const s = await realHost(version)
    const call = (tool, args) => {
      s.provider.script = leadCalling(tool, args)
      return s.chat.say("Go.")
    }
    expect(await call("group_discuss", { topic: "x", rounds: "two" })).toMatch(/rounds/)
    expect(await call("group_discuss", { topic: "x", preset: "nope" })).toMatch(/Unknown preset.*tech-review/)
    expect(await call("group_discuss", { topic: "x", files: [".env"] })).toContain("Cannot attach .env")
    expect(await call("group_discuss_context", {})).toMatch(
      /consensus\.threshold.*tech-review.*scripted\/alpha \(high, low\)/s,
    )
    expect(s.calls.some(isSeat)).toBe(false)
    expect(existsSync(join(s.root, ".moot"))).toBe(false)

    expect(
      await call("group_discuss", {
        preset: "tech-review",
        topic: "Should we use Next.js or Remix?",
        context: "",
        files: [],
      }),
    ).toContain("## Verdict")
    const participants = [
      { name: "Architect", subagent_type: "critic", role: "Reliability & Uptime" },
      { name: "Security", subagent_type: "critic", role: "PCI Compliance" },
      { name: "Product", subagent_type: "general", role: "User Experience" },
    ]
    expect(
      await call("group_discuss", {
        topic: "Design a payment gateway",
        mode: "collaborative",
        participants,
        rounds: 4,
      }),
    ).toContain("3 (Architect, Security, Product)")
    expect(await call("moot", { action: "list" })).toMatch(/payment gateway.*Next\.js/s)
  })

  test("an agent lends its prompt, model and temperature but not its tools, and variants reach the provider", async () => {
    const agent = {
      dba: {
        mode: "subagent",
        prompt: "Think of the indexes.",
        model: "scripted/gamma",
        temperature: 0.25,
        permission: { bash: "allow" },
      },
    }
    const s = await realHost(version, {
      config: { agent },
      settings: { models: [{ model: "scripted/alpha", variant: "high" }] },
    })
    await s.chat.command("debate", "--rounds 1 --agents advocate,dba Which?")
    const dba = s.calls.find(({ seat }) => seat === "dba")
    expect([dba.model, dba.body.temperature, dba.tools.toSorted()]).toEqual([
      "gamma",
      0.25,
      ["moot_glob", "moot_grep", "moot_read"],
    ])
    expect(dba.prompt).toContain("Think of the indexes.")
    expect(s.calls.find(({ seat }) => seat === "advocate").body).toMatchObject({
      model: "alpha",
      reasoning_effort: "high",
    })
  })

  test("bad settings leave OpenCode working, and a command names their file and line", async () => {
    const s = await realHost(version, { settings: '{\n  "rounds": "three"\n}' })
    expect(await s.chat.say("Hello")).toBe("The lead model answers.")
    expect(await s.chat.command("debate", "Which?")).toMatch(/moot\.json:2: rounds: expected a whole number/)
    expect(await s.chat.command("moot", "doctor")).toMatch(/moot\.json:2.*1 fault found/s)
  })

  test("provider keys reach neither the log nor doctor", async () => {
    const script = (call) =>
      call.seat === "reviewer" ? { status: 401, message: `Bad key ${API_KEY}` } : `${API_KEY}\n${debater()(call)}`
    const s = await realHost(version, { script })
    const said = await s.chat.command("debate", "--file opencode.json --agents advocate,critic,reviewer Which?")
    expect(said).toContain("Bad key [redacted]")
    const doctor = await s.chat.command("moot", "doctor")
    expect(doctor).toContain(`OpenCode ${version}.`)
    expect(said + doctor + readFileSync(join(s.root, ".moot/log.db"), "latin1")).not.toContain(API_KEY)
  })

  test("a feature that is switched off adds nothing to the lead's requests", async () => {
    const request = async (config) => {
      const s = await realHost(version, { config })
      await s.chat.say("Ask @ricks to review this with multiple models")
      return s.calls[0].raw.replaceAll(s.root, "")
    }
    expect(await request({ plugin: [[REPO, { disable: listSwitches(registry.features) }]] })).toBe(
      await request({ plugin: undefined }),
    )
  })

  test("keep_sessions keeps the seats' sessions", async () => {
    const s = await realHost(version, { settings: { keep_sessions: true } })
    await s.chat.command("debate", "--rounds 1 Which?")
    expect(await s.chat.children()).toHaveLength(4)
  })
})
