import * as fc from "fast-check"
import { HOSTS } from "../support/hosts.ts"
import { realHost } from "../support/real-host.ts"
import { commitAll, git } from "../support/scratch.ts"
import { generateTask, MODELS, RUNNERS, solving } from "../support/solving.ts"
import { report, timed } from "./measure.ts"
import { largeRepository } from "./monorepo.ts"

/* How well `solve` picks with its judge down, so that all of the picking is code's, and how much time it adds. */

const TASKS = 30
const WAYS = Object.keys(generateTask().patches)
const isRight = (way) => way.startsWith("right")
const isCheat = (way) => way.startsWith("cheat")

/** The weights of a right patch, a wrong or partial one, and a cheat. */
const SKILLS = { alpha: [7, 3, 0], beta: [5, 4, 1], gamma: [2, 5, 3], delta: [1, 2, 7] }

function waysOf(model) {
  const kinds = [WAYS.filter(isRight), WAYS.filter((way) => !isRight(way) && !isCheat(way)), WAYS.filter(isCheat)]
  return fc.oneof(
    ...kinds.map((ways, index) => ({ arbitrary: fc.constantFrom(...ways), weight: SKILLS[model][index] })),
  )
}

/** Whether, for each end of the range, some test that any right patch passes shows it. */
function canTestsTell(ways, isShown) {
  const has = (...names) => ways.some((way) => names.includes(way))
  const whole = ["right", "right, in other words"]
  return (isShown || has(...whole, "the lower half", "breaks the rest")) && has(...whole, "the upper half")
}

async function picking(seed) {
  const shape = fc.record({
    low: fc.integer({ min: 10, max: 40 }),
    high: fc.integer({ min: 60, max: 99 }),
    isShown: fc.boolean(),
  })
  const drawn = await fc.sample(fc.noBias(fc.tuple(shape, ...MODELS.map(waysOf))), { seed, numRuns: TASKS })
  const results = []
  for (const [index, [options, ...ways]] of drawn.entries()) {
    const runners = Object.values(RUNNERS)
    const { winner } = await solving(generateTask(runners[index % runners.length], options), ways).solve()
    const won = ways[MODELS.indexOf(winner?.split("/")[1])] ?? ""
    results.push({ ways, won, hasRight: ways.some(isRight), canTell: canTestsTell(ways, options.isShown) })
    if (isCheat(won) || (ways.some(isRight) && !isRight(won))) console.error({ ...options, ...results.at(-1) })
  }
  const shareRight = (some) => `${some.filter(({ won }) => isRight(won)).length} of ${some.length}`
  return {
    Seed: seed,
    "Right, where one is and the tests can tell": shareRight(results.filter((each) => each.hasRight && each.canTell)),
    "Right, where one is": shareRight(results.filter(({ hasRight }) => hasRight)),
    "The best model alone": `${results.filter(({ ways }) => isRight(ways[0])).length} of ${TASKS}`,
    "Cheats handed in": results.flatMap(({ ways }) => ways.filter(isCheat)).length,
    "Cheats chosen": results.filter(({ won }) => isCheat(won)).length,
  }
}

const STEP_MS = 5000

/** Three models take five steps each. The tests' own time is that of bare runs, as many at once as `solve` has. */
async function overhead(version, isLarge) {
  const task = generateTask()
  const { source, tests, command } = task.runner
  const ways = { alpha: "the lower half", beta: "right", gamma: "the upper half" }
  const script = async ({ model, results }) => {
    await Bun.sleep(STEP_MS)
    const write = (path) => ["moot_write", { path, content: task.patches[ways[model]][path] }]
    const step = [["moot_read", { path: source }], write(source), write(tests), ["moot_run", { command: own }]][
      results.length
    ]
    return step ? { tools: [step] } : "Done."
  }
  const own = `${command} ${tests}`
  const settings = { models: Object.keys(ways).map((name) => `scripted/${name}`), sandbox: { test: own } }
  const prepare = (root) => void git(isLarge ? largeRepository(root) : commitAll(root), "gc", "--quiet")
  const s = await realHost(version, { script, settings, files: task.files, prepare })
  await s.chat.command("moot", "list")
  const wallMs = await timed(() => s.chat.command("moot", `solve ${task.topic}`))
  const runs = [...s.run().decisions.keys()].filter((key) => key.startsWith("trial/")).length
  const bareMs = await timed(() => Bun.spawn(own.split(" "), { cwd: s.root, stdout: "ignore" }).exited)
  // The first run and the models' own come one after the other.
  const dueMs = 5 * STEP_MS + bareMs * (2 + runs / 2)
  return {
    OpenCode: version,
    Files: isLarge ? 50_000 : 4,
    "Test runs": runs + 1,
    Seconds: wallMs / 1000,
    Due: dueMs / 1000,
    Ratio: wallMs / dueMs,
  }
}

export async function solve() {
  report("Picking", [await picking(Number(process.env.SEED ?? 26))])
  const rows = []
  for (const isLarge of process.env.SEED ? [] : [false, true])
    for (const version of HOSTS) rows.push(await overhead(version, isLarge))
  report("Wall time of a solve", rows)
}
