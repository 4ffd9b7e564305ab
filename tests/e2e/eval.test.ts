import { expect, test } from "bun:test"
import { bugOf, history, plantedBugs, skilled } from "../support/history.ts"
import { HOSTS } from "../support/hosts.ts"
import { realHost } from "../support/real-host.ts"
import { isSeat, leadInShell } from "../support/scripts.ts"
import { MOOT, start } from "../support/shell.ts"
import { hasTmux, terminal } from "../support/terminal.ts"

const SKILLS = { alpha: (bug) => bug === 3, beta: () => true, gamma: (bug) => bug > 1 }

/** The strongest model reads the file before it answers. */
function reading(call) {
  const reads = call.model === "beta" && call.results.length === 0
  return reads ? { tools: [["moot_read", { path: `src/m${bugOf(call)}.js` }]] } : skilled(SKILLS, ["alpha"])(call)
}

function planted(version) {
  const settings = { models: Object.keys(SKILLS).map((name) => `scripted/${name}`) }
  return realHost(version, { script: reading, settings, prepare: (root) => history(root, plantedBugs(3)) })
}

test.each(HOSTS)("OpenCode %d: an eval recovers the order of models of known skill", async (version) => {
  const s = await planted(version)
  expect([await s.chat.command("moot", "eval"), s.calls.length]).toEqual([expect.stringContaining("--yes"), 0])
  expect(await s.chat.command("moot", "eval --cases 2 --yes")).toContain("## Recommendation")
  const paid = s.calls.length

  const { out, code } = await start([MOOT, "eval", "--json"], { cwd: s.root, env: s.server.env, stdin: "y\n" })
  expect([code, JSON.parse(out).models.map(({ model, found }) => [model, found])]).toEqual([
    0,
    [
      ["scripted/beta", 3],
      ["scripted/gamma", 2],
      ["scripted/alpha", 1],
    ],
  ])
  expect(new Set(s.calls.slice(paid).map(bugOf))).toEqual(new Set([1]))
  const reviews = s.calls.filter(({ model }) => model !== "lead")
  expect(reviews.filter(({ results }) => results.join().includes("i <= list.length"))).toHaveLength(3)
  expect(reviews.filter(({ raw }) => raw.includes("LATER"))).toEqual([])
})

test.each(HOSTS)("OpenCode %d: the chat's model may price an eval in its shell, but not start it", async (version) => {
  const s = await planted(version)
  s.provider.script = leadInShell(`${MOOT} eval --yes; echo y | ${MOOT} eval; ${MOOT} eval --dry-run`, reading)
  const said = await s.chat.say("Score my models.")
  expect([said.match(/Only the user can start an eval/g).length, s.calls.filter(isSeat)]).toEqual([2, []])
  expect(said).toContain("## Price")
})

test("near the spending limit a reviewer is not hurried: the run pauses", async () => {
  const usage = { prompt_tokens: 30_000, completion_tokens: 10 }
  const script = () => ({ tools: [["moot_read", { path: "src/m1.js" }]], usage })
  const settings = { models: ["scripted/alpha"], limits: { max_cost: 0.1 } }
  const s = await realHost(HOSTS.at(-1), { script, settings, prepare: (root) => history(root, plantedBugs(1)) })
  await s.chat.command("moot", "eval --yes")
  expect([s.summary().pause.reason, s.calls.map(({ tools }) => tools.length)]).toEqual(["limit", [3, 3, 3]])
})

test.if(hasTmux)("a terminal is asked, and only a yes spends", async () => {
  const s = await planted(HOSTS.at(-1))
  const twice = `for try in 1 2; do ${MOOT} eval --cases 1; echo "exit $?"; done; sleep 60`
  using tty = terminal(["sh", "-c", twice], { cwd: s.root, env: s.server.env, rows: 120 })
  await tty.sees(/Add total 3.*Go on\? \[y\/N\]/s)
  tty.keys("Enter")
  await tty.sees(/Nothing was spent\.\nexit 2.*Go on/s)
  expect(s.calls).toEqual([])
  tty.keys("y", "Enter")
  await tty.sees(/Recommendation.*exit 0/s)
})
