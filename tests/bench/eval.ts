import { history, moduleText, skilled } from "../support/history.ts"
import { HOSTS } from "../support/hosts.ts"
import { realHost } from "../support/real-host.ts"
import { report, timed } from "./measure.ts"

/* A history of 50,000 commits. Its 100 bugs come in at its start, so each blame has to go through all of it. */

const COMMITS = 50_000
const BUGS = 100

function longHistory() {
  const bugs = Array.from({ length: BUGS }, (_, index) => index + 1)
  const later = Array.from({ length: COMMITS - BUGS - 1 }, (_, index) => {
    const bug = (index + 1) / 498
    if (Number.isInteger(bug)) return [`Fix the overrun in total ${bug}`, { [`src/m${bug}.js`]: moduleText(bug, "<") }]
    const path = `lib/d${index % 40}/f${index % 2000}.js`
    // One commit in 50 calls itself a fix, and is no case.
    return index % 50
      ? [`Tune ${index}`, { [path]: `tune(${index})\n` }]
      : [`Fix ${index}`, { "NEWS.md": `${index}\n` }]
  })
  const planted = bugs.map((bug) => [`Add total ${bug}`, { [`src/m${bug}.js`]: moduleText(bug) }])
  return [["Begin", { "README.md": "Sums\n" }], ...planted, ...later]
}

export async function evaluation() {
  const skills = { alpha: () => true, beta: (bug) => bug % 2, gamma: (bug) => bug % 3, delta: (bug) => bug % 5 === 0 }
  const settings = { models: Object.keys(skills).map((name) => `scripted/${name}`) }
  const rows = []
  for (const version of HOSTS) {
    const s = await realHost(version, {
      script: skilled(skills),
      settings,
      prepare: (root) => history(root, longHistory()),
    })
    const seconds = async (work) => (await timed(work)) / 1000
    for (const cases of [10, 100]) {
      const list = await seconds(() => s.chat.command("moot", `eval --cases ${cases}`))
      s.calls.length = 0
      const run = await seconds(() => s.chat.command("moot", `eval --cases ${cases} --yes`))
      rows.push({
        OpenCode: version,
        Cases: s.summary().cases.length,
        "Listing, s": list,
        "Listing in a shell, s": await seconds(() => s.moot("eval", "--cases", String(cases), "--dry-run")),
        "Whole run, s": run,
        Requests: s.calls.length,
        "HTML export, s": await seconds(() => s.moot("export", "--format", "html")),
      })
    }
  }
  report("Eval of four models on 50,000 commits, with models that answer at once", rows)
}
