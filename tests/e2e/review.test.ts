import { describe, expect, test } from "bun:test"
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Log } from "../../lib/log/log.ts"
import { HOSTS } from "../support/hosts.ts"
import { configFor } from "../support/opencode.ts"
import { realHost } from "../support/real-host.ts"
import { commitAll, git, scratch, until, write } from "../support/scratch.ts"
import { finding, isSeat } from "../support/scripts.ts"
import { MOOT, start } from "../support/shell.ts"

const BAD = "for (let i = 0; i <= list.length; i++) {}\n"
const GOOD = BAD.replace("<=", "<")
const OTHER = { title: "A full queue takes one more", quote: "if (size <= limit) push()" }
const settings = { models: ["scripted/alpha", "scripted/beta"] }

/** Reviewers and checkers that see the bad loop, and a lead that writes each of `edits` in a turn of its own. */
function working(edits) {
  return async (call) => {
    if (call.phase === "check")
      return `EVIDENCE: sum.js:1\nCHECK: ${/<code.*<=.*<\/code>/s.test(call.prompt) ? "confirmed" : "refuted"}`
    if (isSeat(call) && call.prompt.includes(`+${OTHER.quote}`)) return finding(OTHER)
    if (isSeat(call)) return call.prompt.includes(`+${BAD}`) ? finding() : "NONE FOUND"
    const edit = call.results.length ? undefined : edits.shift()
    if (edit?.hang) return edit
    return edit ? { tools: [["write", { filePath: "sum.js", path: "sum.js", content: edit }]] } : "Done."
  }
}
const leadTurns = (s) => s.calls.filter((call) => !isSeat(call) && call.results.length === 0)

describe.each(HOSTS)("OpenCode %d", (version) => {
  test("--fix hands findings to the chat's model until none stands, nothing changes, or Escape", async () => {
    const script = working([{ hang: true }, `// a try\n${BAD}`, GOOD])
    const s = await realHost(version, { script, settings, prepare: commitAll })
    const fix = async (ending) => {
      write(s.root, { "sum.js": BAD })
      s.calls.length = 0
      await s.chat.command("moot", "review --fix --full")
      await until(async () => (await s.chat.shown()).includes(ending))
    }
    write(s.root, { "sum.js": BAD })
    const going = s.chat.command("moot", "review --fix --full")
    await until(() => leadTurns(s).length)
    await s.chat.abort()
    await going
    expect(leadTurns(s)).toHaveLength(1)

    await fix("no blocking finding stands")
    expect([leadTurns(s).length, s.summary().outcome]).toEqual([2, "approve"])
    expect(leadTurns(s)[0].prompt).toContain("The loop reads past the end")
    // A loop that had outlived Escape would have taken its turn in the chat by now, and added a review to these.
    using log = new Log(s.root)
    expect(log.ids()).toHaveLength(1 + 3)
    await fix("changed nothing")
    expect(leadTurns(s)).toHaveLength(1)
  })

  test("review.auto reviews each turn that changed files, and posts only new blocking findings", async () => {
    const script = working([null, BAD, `// more\n${BAD}`, `// more\n${BAD}${OTHER.quote}\n`])
    const s = await realHost(version, { script, settings: { ...settings, review: { auto: true } }, prepare: commitAll })
    const posts = async () =>
      (await s.chat.shown()).match(version === 1 ? /automatic review/g : /"description":"The automatic review/g) ?? []
    write(s.root, { "mine.js": "the user's own edit\n" })
    await s.chat.say("Just talk.")
    await s.chat.say("Write it.")
    await until(async () => (await posts()).length)
    expect(s.calls.filter(isSeat)).toHaveLength(2)
    await s.chat.say("Add a comment.")
    await until(() => s.run().input.later && s.run().ending)
    expect(s.summary().outcome).toBe("request_changes")
    // Reviews are posted in order, so a repeat of the first finding would come before this one.
    await s.chat.say("Add a queue.")
    await until(async () => (await s.chat.shown()).includes(OTHER.title))
    expect([(await posts()).length, leadTurns(s).length]).toEqual([2, 4])
  })
})

test.each(HOSTS)(
  "on OpenCode %d both hooks guard real git, and start it only where a model is needed",
  async (version) => {
    const s = await realHost(version, {
      script: working([]),
      settings,
      files: { "sum.js": GOOD },
      // OpenCode 1 would add this to the committed file.
      config: { $schema: "https://opencode.ai/config.json" },
      prepare: commitAll,
    })
    const origin = scratch()
    git(origin, "init", "-q", "--bare")
    git(s.root, "remote", "add", "origin", origin)
    git(s.root, "push", "-q", "origin", "main")
    // OpenCode is started through a script that counts its starts.
    const bin = scratch({ starts: "" })
    writeFileSync(
      join(bin, "opencode"),
      `#!/bin/sh\nprintf x >> ${bin}/starts\nexec ${s.server.env.MOOT_OPENCODE} "$@"\n`,
      { mode: 0o755 },
    )
    const starts = () => readFileSync(join(bin, "starts"), "utf8").length
    const options = { cwd: s.root, env: { ...s.server.env, MOOT_OPENCODE: join(bin, "opencode") } }
    const run = (...args) => start(["git", "-c", "user.name=t", "-c", "user.email=t@example.com", ...args], options)
    const moot = (...args) => start([MOOT, ...args], options)

    expect([(await moot("hook", "install")).code, (await moot("review", "--staged")).code, starts()]).toEqual([0, 0, 0])
    write(s.root, { "sum.js": BAD })
    const blocked = { code: 1, err: expect.stringContaining("Request changes") }
    expect(await run("commit", "-am", "Break it")).toMatchObject(blocked)
    expect(git(s.root, "status", "--short")).toBe(" M sum.js\n")
    await run("commit", "--no-verify", "-am", "Break it")
    expect([await run("push", "origin", "main"), starts()]).toMatchObject([{ code: 1, out: blocked.err }, 1])

    await moot("dismiss", "1", "The list has a sentinel")
    expect([(await run("push", "origin", "main")).code, starts()]).toEqual([0, 1])
    write(s.root, { "sum.js": GOOD })
    expect(await run("commit", "-qam", "Mend it")).toMatchObject({
      code: 0,
      err: expect.stringMatching(/^moot: Approve.*\n$/),
    })
    expect([(await run("push", "origin", "main")).code, starts(), s.calls.length]).toEqual([0, 2, 4])

    // What OpenCode reported last time does not outlive a change of its settings.
    write(s.root, { "opencode.json": { ...configFor(s.provider), permission: { read: { "sum.js": "deny" } } } })
    expect([(await moot("review", "HEAD")).code, starts()]).toEqual([3, 3])
  },
)
