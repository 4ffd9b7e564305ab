import { describe, expect, test } from "bun:test"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { GITHUB_TOKEN } from "../support/credentials.ts"
import { HOSTS } from "../support/hosts.ts"
import { PNG } from "../support/image.ts"
import { realHost } from "../support/real-host.ts"
import { until } from "../support/scratch.ts"
import { debater, isSeat, planning } from "../support/scripts.ts"
import { MOOT, start } from "../support/shell.ts"

const MODELS = { models: ["scripted/alpha", "scripted/beta"] }
const lines = Array.from({ length: 30 }, (_, index) => `load ${index + 1}\n`).join("")

describe.each(HOSTS)("OpenCode %d", (version) => {
  test("a command brings the chat, a mention's lines and a pasted image, an earlier conclusion, and no tool output", async () => {
    const script = (call) => {
      if (isSeat(call)) return debater()(call)
      return call.results.length
        ? "Either polling or push."
        : { tools: [["read", { filePath: "notes.md", path: "notes.md" }]] }
    }
    const s = await realHost(version, {
      script,
      settings: MODELS,
      files: { "docs/load.md": lines, "notes.md": "TOOL OUTPUT" },
    })
    await s.chat.say("Lay out two designs.")
    expect(s.calls.at(-1).results.join()).toContain("TOOL OUTPUT")
    await s.chat.command("moot", "advise --no-chat Anything?")
    await s.chat.say("Go on.")
    s.calls.length = 0
    const said = await s.chat.command("debate", "--rounds 1 Which of those two, given @docs/load.md#10-11?", [
      { url: `${pathToFileURL(join(s.root, "docs/load.md"))}?start=10&end=11`, name: "docs/load.md#10-11" },
      { url: `data:image/png;base64,${PNG.toString("base64")}`, name: "clipboard", mime: "image/png" },
    ])
    expect(said).toMatch(
      /Saw: 4 messages of the chat, 1 earlier conclusion, 1 attached file, 1 image.*Could not see the image: .*critic/s,
    )
    for (const { prompt } of [...s.provider.sideCalls, ...s.calls]) {
      expect(prompt).toMatch(
        /\[user\] Lay out two designs.*\[assistant\] Either polling or push.*>\nload 10\nload 11\n</s,
      )
      expect(prompt).not.toMatch(/TOOL OUTPUT|moot-output/)
    }
    const hasImage = (seat) => s.calls.find((call) => call.seat === seat).raw.includes("data:image/png;base64,")
    expect([hasImage("advocate"), hasImage("critic")]).toEqual([true, false])
  })

  test("seats get the output of failed commands and of the user's own, masked and filtered, and of no other", async () => {
    const commands = ["echo PASSED-$((1 + 1))", `echo FAILED-$((1 + 2)) ${GITHUB_TOKEN}; exit 1`, "cat .env; exit 1"]
    const tools = commands.map((command) => [version === 1 ? "bash" : "shell", { command, description: "x" }])
    const script = (call) => (isSeat(call) || call.results.length ? "Done." : { tools })
    const s = await realHost(version, { script, settings: MODELS, files: { ".env": "NAME=hidden words\n" } })
    await s.chat.say("Run them.")
    const session = `${version === 1 ? "" : "/api"}/session/${s.chat.id}`
    await s.chat.call("POST", `${session}/shell`, { agent: "build", command: "echo MINE-$((2 + 2))" })
    await until(async () =>
      JSON.stringify(await s.chat.call("GET", `${session}/${version === 1 ? "message" : "context"}`)).includes(
        "MINE-4",
      ),
    )
    expect(await s.chat.command("moot", "ask Why does that fail?")).toContain("the output of 3 commands")
    const { prompt } = s.calls.at(-1)
    expect(prompt).toMatch(/FAILED-3 \[redacted\].*it failed.*withheld.*MINE-4/s)
    expect(prompt).not.toMatch(/PASSED-2|hidden words|ghp_/)
  })

  test("a background run returns at once, harms no turn, and arrives when the chat is idle", async () => {
    const [seats, lead] = [Promise.withResolvers(), Promise.withResolvers()]
    const script = async (call) => {
      await (isSeat(call) ? seats : lead).promise
      return isSeat(call) || call.results.length ? debater()(call) : { tools: [["glob", { pattern: "*" }]] }
    }
    const s = await realHost(version, { script })
    expect(await s.chat.command("debate", "--background --rounds 1 Which?")).toContain("in the background")
    await s.chat.abort()
    const turn = s.chat.say("Meanwhile, this.")
    await until(() => s.calls.some((call) => !isSeat(call)))
    seats.resolve()
    await until(() => s.run().ending)
    await Bun.sleep(200)
    expect(await s.chat.shown()).not.toContain("the verdict")
    lead.resolve()
    expect(await turn).toBe("The lead model answers.")
    await until(async () => (await s.chat.shown()).includes("Use PostgreSQL: the verdict."))
    expect(s.calls.filter((call) => !isSeat(call))).toHaveLength(2)
    await s.chat.say("And?")
    expect(s.calls.at(-1)).toMatchObject({
      model: "lead",
      raw: expect.stringContaining("the verdict"),
      tools: expect.arrayContaining(["edit"]),
    })

    s.provider.script = () => ({ hang: true })
    await s.chat.command("moot", "followup --background Why?")
    await until(() => s.calls.filter(({ open }) => open).length === 2)
    await s.chat.remove()
    await until(() => s.run().pause && s.calls.every(({ open }) => !open))
    expect(s.run().pause.reason).toBe("stopped")
    expect(await s.moot("debate", "--background", "Which?")).toMatchObject({
      code: 2,
      err: expect.stringContaining("--background"),
    })
  })

  test("the researcher fetches with the host's tool, under the user's rules", async () => {
    using web = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response(`A fact, and ${GITHUB_TOKEN}`) })
    const script = (call) => {
      if (call.phase !== "research") return planning()(call)
      return call.results.length > 6
        ? `Brief: ${call.results[0]}`
        : { tools: [["webfetch", { url: `${web.url}${call.results.length}`, format: "text" }]] }
    }
    const s = await realHost(version, { script })
    expect(await s.chat.command("moot", "ask --web Which?")).toContain(`- ${web.url}6`)
    expect(s.calls[0].tools.filter((tool) => tool !== "websearch")).toEqual(["webfetch"])
    expect(s.calls.at(-2).prompt).toContain("Brief: A fact, and [redacted]")
    expect(s.calls.at(-2).tools).not.toContain("webfetch")

    const asking = await realHost(version, { config: { permission: { webfetch: "ask", websearch: "deny" } } })
    expect([await asking.chat.command("debate", "--web Which?"), asking.calls]).toEqual([
      expect.stringContaining("allow neither"),
      [],
    ])
  })
})

test("what is piped into the shell is attached, and an input that stays open holds nothing up", async () => {
  const s = await realHost(2)
  const options = { cwd: s.root, env: s.server.env }
  await start(["sh", "-c", '(sleep 0.5; echo PIPED) | "$0" advise Why?', MOOT], options)
  expect(s.run().input.files).toEqual([{ path: "standard input", text: "PIPED\n" }])
  const open = Bun.spawn([MOOT, "advise", "Why?"], {
    ...options,
    env: { ...options.env, PWD: s.root },
    stdin: "pipe",
    stderr: "ignore",
  })
  expect([await open.exited, s.run().input.files]).toEqual([0, []])
})
