import { describe, expect, test } from "bun:test"
import { readdirSync, readFileSync } from "node:fs"
import { openChat } from "../support/chat.ts"
import { HOSTS } from "../support/hosts.ts"
import { realHost } from "../support/real-host.ts"
import { until } from "../support/scratch.ts"
import { debater, isSeat, leadCalling } from "../support/scripts.ts"

const hangsInRound2 = (call) =>
  call.round === 2 ? { hang: call.seat === "critic" ? "silent" : true } : debater()(call)
const inRound2 = (s) =>
  until(() => s.calls.filter((call) => call.open && isSeat(call) && call.round === 2).length === 2, "round 2")

async function expectStopped(s) {
  await until(() => s.summary().status === "paused" && s.calls.every(({ open }) => !open), "the pause")
  expect(s.summary().pause.reason).toBe("stopped")
  expect(s.calls.filter(isSeat)).toHaveLength(4)
  await until(async () => (await s.chat.children()).length === 0, "the sessions to go")
}

/** The processes that were started in `folder`. */
function processesIn(folder) {
  const environment = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, "utf8").split("\0")
    } catch {
      return []
    }
  }
  return process.platform === "linux"
    ? readdirSync("/proc").filter((pid) => environment(pid).includes(`PWD=${folder}`))
    : []
}

describe.each(HOSTS)("OpenCode %d", (version) => {
  test.each([
    ["Escape during a tool call", (s) => s.chat.say("Go."), (s) => s.chat.abort()],
    ...(version === 1
      ? [["Escape during a command", (s) => s.chat.command("debate", "Which?"), (s) => s.chat.abort()]]
      : []),
    [
      "Escape in a seat's own session",
      (s) => s.chat.command("debate", "Which?"),
      async (s) => s.chat.abort((await s.chat.children()).find(({ title }) => title.includes("rebuttal")).id),
    ],
    [
      "/moot stop in the same chat",
      (s) => s.chat.command("debate", "Which?"),
      async (s) => expect(await s.chat.command("moot", "stop")).toContain("is paused"),
    ],
    [
      "moot stop from another process",
      (s) => s.chat.command("debate", "Which?"),
      async (s) => expect((await s.moot("stop")).out).toContain("is paused"),
    ],
  ])("%s cancels every request, starts no other, and leaves the run paused", async (_, begin, stop) => {
    const s = await realHost(version, { script: leadCalling("group_discuss", { topic: "Which?" }, hangsInRound2) })
    const going = begin(s)
    await inRound2(s)
    expect(s.summary().status).toBe("running")
    expect((await s.moot("resume")).err).toContain("is running in process")
    await stop(s)
    await going
    await expectStopped(s)
  })

  test("Ctrl-C pauses a shell run; of two shells that resume it, one pays; no process is left", async () => {
    const s = await realHost(version, { script: hangsInRound2 })
    const going = s.moot("debate", "Is !`touch made` text?")
    await inRound2(s)
    expect(processesIn(s.root).length).toBeGreaterThan(0)
    going.child.kill("SIGINT")
    expect(await going).toMatchObject({
      code: 130,
      out: expect.stringContaining("## Paused"),
      err: expect.stringContaining("Round 1, opening: critic answered"),
    })
    await expectStopped(s)

    s.provider.script = debater()
    s.calls.length = 0
    const rivals = await Promise.all([s.moot("resume", "--json"), s.moot("resume", "--json")])
    expect(s.calls.map(({ seat }) => seat).sort()).toEqual(["advocate", "critic", "moderator"])
    expect(JSON.parse(rivals.find(({ code }) => code === 0).out)).toMatchObject({
      status: "finished",
      topic: "Is !`touch made` text?",
    })
    expect(readdirSync(s.root)).not.toContain("made")
    expect(processesIn(s.root)).toEqual([])
  })

  test("a shell that is killed takes its OpenCode and its requests with it", async () => {
    const s = await realHost(version, { script: hangsInRound2, config: { plugin: undefined } })
    const going = s.moot("discuss", "--agents", "advocate,critic", "--option", "X", "--option", "Y", "Which?")
    await inRound2(s)
    going.child.kill("SIGKILL")
    await expectStopped(s)
    await until(() => processesIn(s.root).length === 0, "OpenCode to end")
  })
})

test("on OpenCode 2, Escape just as the responses begin leaves no request open", async () => {
  const s = await realHost(2, { script: leadCalling("group_discuss", { topic: "Which?" }, () => ({ hang: true })) })
  // The moment is a few milliseconds long, so it is tried several times.
  for (let attempt = 1; attempt <= 6; attempt++) {
    const chat = await openChat(s.server, s.root)
    const going = chat.say("Go.")
    await until(() => s.calls.filter(isSeat).length === 2 * attempt)
    await chat.abort()
    await until(
      () => s.summary().status === "paused" && s.calls.every(({ open }) => !open),
      "the requests to close",
      10_000,
    )
    await going
  }
  expect(s.calls.filter(isSeat)).toHaveLength(12)
})
