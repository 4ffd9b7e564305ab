import { HOSTS } from "../support/hosts.ts"
import { realHost } from "../support/real-host.ts"
import { until } from "../support/scratch.ts"
import { debater, isSeat, leadCalling, reviewing } from "../support/scripts.ts"
import { report, timed } from "./measure.ts"

const models = ["alpha", "beta", "gamma", "delta"].map((name) => `scripted/${name}`)

async function withBadModel(version, reply, limits = {}) {
  const script = (call) => (call.model === "gamma" ? reply : debater(99)(call))
  const s = await realHost(version, {
    script,
    settings: { models, limits, termination: { enable_stalemate_detection: false } },
  })
  await s.chat.command("moot", "list")
  return (await timed(() => s.chat.command("debate", "--agents advocate,critic,reviewer Which?"))) / 1000
}

/** From the user's act until the provider sees its last request close. */
async function stopMs(version, begin, stop) {
  const s = await realHost(version, { script: leadCalling("group_discuss", { topic: "x" }, () => ({ hang: true })) })
  const going = begin(s)
  await until(() => s.calls.filter((call) => call.open && isSeat(call)).length === 2)
  const ms = await timed(() => {
    stop(s, going)
    return until(() => s.calls.every(({ open }) => !open))
  })
  await going
  return ms
}

async function ricksSeconds(version, order, reviser) {
  const script = (call) => Bun.sleep(2000).then(() => reviewing({ [`reviewer-${reviser}`]: "rollback" })(call))
  const s = await realHost(version, { script, settings: { models, ricks: { order } } })
  await s.chat.command("moot", "list")
  return (await timed(() => s.chat.command("ricks", "Plan it"))) / 1000
}

export async function faults() {
  const limited = (headers) => ({ status: 429, message: "Rate limit reached", headers })
  const byCommand = (s) => s.chat.command("debate", "x")
  const cases = {
    "Three rounds with one model answering 429 for ever, s": (version) => withBadModel(version, limited()),
    "The same with a Retry-After of 8 s, s": (version) => withBadModel(version, limited({ "retry-after": "8" })),
    "The same with a Retry-After of an hour, s": (version) => withBadModel(version, limited({ "retry-after": "3600" })),
    "Three rounds with one silent model and silence_ms at 5,000, s": (version) =>
      withBadModel(version, { hang: "silent" }, { silence_ms: 5000 }),
    "Stop by Escape, ms": (version) =>
      stopMs(
        version,
        (s) => s.chat.say("Go"),
        (s) => s.chat.abort(),
      ),
    "Stop by /moot stop, ms": (version) => stopMs(version, byCommand, (s) => s.chat.command("moot", "stop")),
    "Stop by moot stop, ms": (version) => stopMs(version, byCommand, (s) => s.moot("stop")),
    "Stop by Ctrl-C, ms": (version) =>
      stopMs(
        version,
        (s) => s.moot("debate", "x"),
        (_, going) => going.child.kill("SIGINT"),
      ),
    "ricks, four reviewers of 2 s, one revision, parallel, s": (version) => ricksSeconds(version, "parallel", 2),
    "The same, sequential, the first reviewer revising, s": (version) => ricksSeconds(version, "sequential", 1),
    "The same, sequential, the second reviewer revising, s": (version) => ricksSeconds(version, "sequential", 2),
  }
  const rows = []
  for (const [name, measure] of Object.entries(cases)) {
    const row = { Case: name }
    for (const version of HOSTS) row[`OpenCode ${version}`] = await measure(version)
    rows.push(row)
  }
  report("Faults, stopping and review order", rows)
}
