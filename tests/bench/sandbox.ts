import { runProcess } from "../../lib/base/process.ts"
import { projectAt } from "../../lib/base/project.ts"
import { Guard } from "../../lib/workspace/guard.ts"
import { COMMAND_LIMITS } from "../../lib/workspace/sandbox/limits.ts"
import { Sandbox } from "../../lib/workspace/sandbox/sandbox.ts"
import { sandboxEnv, withoutOverlays } from "../support/sandbox.ts"
import { git, scratch, write } from "../support/scratch.ts"
import { median, report, timed } from "./measure.ts"
import { largeRepository } from "./monorepo.ts"

/* What the sandbox adds, among 50,000 files with `NESTED` folders of dependencies. */

const NESTED = 10
/** OpenCode's own, which every file is checked against. */
const RULES = [
  { pattern: "*", effect: "allow" },
  { pattern: "*.env", effect: "ask" },
  { pattern: "*.env.*", effect: "ask" },
  { pattern: "*.env.example", effect: "allow" },
]

export async function sandbox() {
  const root = largeRepository(scratch({ ".gitignore": "node_modules\n" }))
  for (let index = 0; index < NESTED; index++) write(root, { [`packages/p${index}/node_modules/a/index.js`]: "" })
  // A clone's objects are packed.
  git(root, "gc", "--quiet")
  await runProcess(["sync"])
  const bare = await median(21, () => runProcess(["bash", "-c", "true"]))
  const rows = []
  for (const PATH of [process.env.PATH, withoutOverlays()])
    for (const tree of [undefined, git(root, "rev-parse", "HEAD").trim()]) {
      const options = { env: sandboxEnv({ PATH }), paths: [], isPast: false, limits: COMMAND_LIMITS }
      await using own = new Sandbox(new Guard(projectAt(root), RULES), options)
      const checkMs = await timed(() => own.check())
      let copy = null
      const openAndRun = async () => {
        copy = await own.openCopy(own.hold(tree).layout)
        await copy.run("true")
      }
      rows.push({
        Sandbox: (await own.check()).name,
        State: tree ? "a commit" : "the work tree",
        "Check, ms": checkMs,
        "First copy and command, ms": await timed(openAndRun),
        "A further one, ms": await median(3, openAndRun),
        "A command, ms over a bare one": (await median(21, () => copy.run("true"))) - bare,
      })
      await own[Symbol.asyncDispose]()
      await Bun.sleep(8000)
    }
  report("Sandbox", rows)
}
