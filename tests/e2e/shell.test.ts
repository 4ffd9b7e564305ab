import { expect, test } from "bun:test"
import { HOSTS } from "../support/hosts.ts"
import { inProcess } from "../support/in-process.ts"
import { isolatedEnv } from "../support/opencode.ts"
import { realHost } from "../support/real-host.ts"
import { until } from "../support/scratch.ts"
import { debater, isVerdict } from "../support/scripts.ts"
import { MOOT, moot } from "../support/shell.ts"
import { hasTmux, terminal } from "../support/terminal.ts"

const VERDICT = "Use **PostgreSQL**.\u001b]2;OWNED\u0007\n\n| 名前 | Cost |\n|---|---|\n| 日本語 | `a \\| b` |"
const MISSING = /scripted\/btea is not connected, so it was left out\. Did you mean .{1,2}scripted\/beta/

const typed = (line, cwd, env) =>
  terminal(["sh", "-c", `${line.replaceAll("moot ", `"${MOOT}" `)}; echo "left with $?"; sleep 60`], {
    cwd,
    env,
    columns: 130,
  })

/** The critic's opening waits for the gate. One configured model is mistyped. */
async function gated(version) {
  const gate = Promise.withResolvers()
  const script = async (call) => {
    if (call.seat === "critic") await gate.promise
    return isVerdict(call) ? VERDICT : debater()(call)
  }
  const settings = { models: ["scripted/alpha", "scripted/btea", "scripted/gamma"], tui: { use_tmux: false } }
  return { ...(await realHost(version, { script, settings })), open: gate.resolve }
}

test.skipIf(!hasTmux).each(HOSTS)(
  "on OpenCode %d a terminal hears of a missing model first, then sees each seat live, then the rendered result",
  async (version) => {
    const s = await gated(version)
    using screen = typed("moot debate Which", s.root, s.server.env)
    const live = await screen.sees(
      /round 1 of 3.*advocate +states a position +scripted\/alpha.*critic +writing +scripted\/gamma/s,
    )
    expect(live).toMatch(MISSING)
    s.open()
    const shown = await screen.sees(/left with 0/)
    expect(shown).toMatch(
      /^Verdict\n\nUse PostgreSQL\..*\n\n名前 {4}Cost\n─{6} {2}─{5}\n日本語 {2}a \| b\n\n• How firm: Consensus/m,
    )
    expect(shown).not.toMatch(/writing|Starting|\*\*|##/)
    expect(screen.tmux("display", "-p", "#{pane_title}")).not.toContain("OWNED")
  },
)

test("in a pipe the result is markdown, and progress is plain lines that open with the missing model", async () => {
  const s = await gated(1)
  s.open()
  const { out, err } = await s.moot("debate", "Which")
  expect(out).toStartWith("## Verdict\n\nUse **PostgreSQL**.")
  expect(err.split("\n")[0]).toMatch(MISSING)
  expect(err).toContain("Round 2, rebuttal: critic answered")
  expect(out + err).not.toContain("\u001b")
})

test.each(HOSTS)("a chat on OpenCode %d hears of a missing model while the run is still going", async (version) => {
  const s = await gated(version)
  const toasts = version === 1 && (await s.server.events(s.root))
  const result = s.chat.command("debate", "Which?")
  await until(async () => MISSING.test(toasts ? toasts() : await s.chat.shown()))
  expect(s.run().ending).toBeNull()
  s.open()
  expect(await result).toContain("## Verdict")
})

test.skipIf(!hasTmux)("data stays as it is on a terminal, and NO_COLOR gives no styles", async () => {
  const t = inProcess()
  await t.moot("debate Which?")
  const env = { ...isolatedEnv(), NO_COLOR: "1" }
  using screen = typed("moot export | head -n 5; moot list --json; moot list", t.root, env)
  expect(await screen.sees(/left with 0/)).toMatch(/## Verdict.*\[\n {2}\{\n {4}"id".*^Run +Started +Kind/ms)
  expect(screen.screen("-e")).not.toContain("\u001b")
  using exported = typed("moot export --format adr", t.root, env)
  await exported.sees(/left with 0/)
  expect(exported.screen("-J", "-S", "-200")).toStartWith(
    (await moot(t.root, ["export", "--format", "adr"])).out.slice(0, 150),
  )
})
