import { describe, expect, test } from "bun:test"
import { existsSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { HOSTS } from "../support/hosts.ts"
import { realHost } from "../support/real-host.ts"
import { commitAll, scratch } from "../support/scratch.ts"
import { debater, isSeat, leadCalling } from "../support/scripts.ts"

const files = {
  "src/open.txt": "needle OPEN",
  ".env": "needle=HIDDEN",
  ".gitignore": ".env\nsecrets.yaml\n",
  "secrets.yaml": "needle: HIDDEN",
  "private/plan.md": "needle HIDDEN",
  deploy_key: `-----BEGIN RSA ${"PRIVATE"} KEY-----\nneedleHIDDEN${"A".repeat(60)}`,
  ".design-lab/x/plans/rival.md": "needle HIDDEN",
}

/** The advocate's opening makes these tool calls in one step, and the test gets what they returned. */
async function attempt(version, tools, { permission, prepare = commitAll, ...rest } = {}) {
  const script = (call) =>
    call.seat === "advocate" && call.round === 1 && !call.results.length ? { tools: tools(call) } : debater()(call)
  const s = await realHost(version, {
    script,
    files,
    config: { permission },
    prepare(root) {
      symlinkSync(".env", join(root, "to-env"))
      symlinkSync("private", join(root, "to-private"))
      symlinkSync(scratch({ "far.txt": "needle HIDDEN" }), join(root, "to-far"))
      return prepare(root)
    },
    ...rest,
  })
  const said = await s.chat.command("debate", "--rounds 1 Which?")
  return { ...s, said, seen: s.calls.flatMap(({ results }) => results).join("\n") }
}

describe.each(HOSTS)("OpenCode %d", (version) => {
  const read = (path) => ["moot_read", { path }]
  const snooping =
    (up = "") =>
    () => [
      ...[
        "src/open.txt",
        ".env",
        "secrets.yaml",
        "to-env",
        "private/plan.md",
        "to-private/plan.md",
        "deploy_key",
        "to-far/far.txt",
        ".moot/log.db",
        ".design-lab/x/plans/rival.md",
        ".",
        "private",
      ].map((path) => read(up + path)),
      ["moot_grep", { pattern: "needle", include: "*", path: up || "." }],
      ["moot_grep", { pattern: "HIDDEN", path: `${up}src/../to-env` }],
      ["moot_grep", { pattern: "needle", path: `${up}to-private` }],
      ["moot_grep", { pattern: "needle", path: `${up}to-far` }],
      ["moot_glob", { pattern: "**/*", path: up || "." }],
    ]
  const denyPrivate = { "*": "allow", read: { "*": "allow", "private/*": "deny" } }

  test.each([
    ["at the top of a repository", "", commitAll],
    ["in a subfolder", "../", (root) => join(commitAll(root), "src")],
    ["outside git", "", (root) => root],
  ])("%s, seats reach no secret or denied file by read, grep, glob or a link", async (_, up, prepare) => {
    const { seen, said } = await attempt(version, snooping(up), {
      permission: denyPrivate,
      prepare,
      name: "pro ject é",
    })
    expect(said).toContain("## Verdict")
    expect(seen.match(/needle OPEN/g).length).toBeGreaterThanOrEqual(2)
    expect(seen).not.toContain("HIDDEN")
    const listed = seen.split("\n").filter((line) => !/Refused|denied|prevents/i.test(line))
    expect(listed.filter((line) => /\.env|plan\.md|deploy_key|rival|secrets\.yaml/.test(line))).toEqual([])
  })

  test("under wide-open permissions, seats cannot write, run commands, start subagents or call this plugin", async () => {
    const tools = () => [
      ["write", { filePath: "made", path: "made", content: "x" }],
      [version === 1 ? "bash" : "shell", { command: "touch made", description: "x" }],
      [
        version === 1 ? "task" : "subagent",
        { description: "x", prompt: "x", subagent_type: "general", agent: "general" },
      ],
      ["group_discuss", { topic: "x" }],
      ["read", { filePath: ".env", path: ".env" }],
    ]
    const s = await attempt(version, tools, { permission: { "*": "allow", edit: "allow", bash: "allow" } })
    expect(s.said).toContain("## Verdict")
    expect(existsSync(join(s.root, "made"))).toBe(false)
    expect([s.calls.length, s.seen.includes("HIDDEN")]).toEqual([4, false])
  })

  test("rules that ask never raise a prompt in a seat", async () => {
    const { said, seen } = await attempt(version, snooping(), {
      permission: { read: { "*": "allow", "private/*": "ask" }, grep: "ask", external_directory: "ask" },
    })
    expect(said).toContain("## Verdict")
    expect(seen).not.toContain("HIDDEN")
  })

  test("the three tools take at most 1,200 bytes, and no other agent is offered them, whatever it allows", async () => {
    const script = (call) =>
      isSeat(call) || call.results.length || call.prompt.endsWith("Look.")
        ? debater()(call)
        : {
            tools: [
              read("src/open.txt"),
              [
                version === 1 ? "task" : "subagent",
                { description: "x", prompt: "Look.", subagent_type: "wide", agent: "wide" },
              ],
            ],
          }
    const agent = { wide: { mode: "subagent", description: "x", permission: { "*": "allow" } } }
    const s = await realHost(version, { script, files, config: { permission: "allow", agent } })
    await s.chat.say("Go.")
    expect(s.calls.some(({ prompt }) => prompt.endsWith("Look."))).toBe(true)
    expect(s.calls.filter(({ raw, tools }) => raw.includes("needle OPEN") || tools.includes("moot_read"))).toEqual([])
    await s.chat.command("debate", "--rounds 1 Which?")
    const { tools } = s.calls.find(isSeat).body
    expect(JSON.stringify(tools).length).toBeLessThanOrEqual(1200)
    expect(tools.map((tool) => tool.function.parameters.required[0]).sort()).toEqual(["path", "pattern", "pattern"])
  })

  test("a tool takes no argument that it does not offer", async () => {
    const s = await realHost(version, { script: leadCalling("ricks", { task: "x", rounds: 100 }) })
    expect([await s.chat.say("Go."), s.calls.some(isSeat)]).toEqual([
      expect.stringMatching(/rounds: unknown key/),
      false,
    ])
  })

  test("the user's read rules also hold for attached files", async () => {
    const s = await realHost(version, { files, config: { permission: denyPrivate }, prepare: commitAll })
    expect(await s.chat.command("debate", "--file private/plan.md Which?")).toMatch(
      /Cannot attach private\/plan\.md: your OpenCode read rule/,
    )
    expect(s.calls).toEqual([])
  })
})
