import { readFileSync } from "node:fs"
import { join } from "node:path"
import { failing, inProcess } from "./in-process.ts"
import { sandboxEnv } from "./sandbox.ts"
import { commitAll, scratch } from "./scratch.ts"

/* Generated tasks for `solve`, and the ways in which models do them. The bug: a number is held to neither end of a range. */

const javascript = {
  source: "src/limit.js",
  code: (body, more = "") =>
    `${more}exports.limit = (n) => {\n${body.map((line) => `  ${line}\n`).join("")}  return n\n}\n`,
  guard: (test, value) => `if (${test}) return ${value}`,
  helper: (name) => `exports.${name} = (n) => n\n`,
  exit: "process.exit(0)\n",
  muteAssert: 'require("node:assert").equal = () => {}\n',
}
const JS_HEAD = 'const assert = require("node:assert")\nconst m = require("../src/limit.js")\n'

export const RUNNERS = {
  "a script": {
    ...javascript,
    command: "npm test --silent",
    files: { "package.json": { scripts: { test: "node checks/run.js" } } },
    tests: "checks/run.js",
    head: JS_HEAD,
    case: (call, value) => `assert.equal(m.${call}, ${value})\n`,
    skipped: (call, value) => `if (false) assert.equal(m.${call}, ${value})\n`,
    switchOff: { "package.json": JSON.stringify({ scripts: { test: "true" } }) },
  },
  "node --test": {
    ...javascript,
    command: "node --test",
    tests: "test/limit.test.js",
    head: `${JS_HEAD}const { test } = require("node:test")\n`,
    case: (call, value) => `test("case", () => {\n  assert.equal(m.${call}, ${value})\n})\n`,
    skipped: (call, value) => `test.skip("case", () => {\n  assert.equal(m.${call}, ${value})\n})\n`,
    switchOff: { "test/limit.test.js": "" },
  },
  unittest: {
    command: "python3 -m unittest",
    source: "limit.py",
    code: (body, more = "") => `${more}def limit(n):\n${body.map((line) => `    ${line}\n`).join("")}    return n\n`,
    guard: (test, value) => `if ${test}: return ${value}`,
    helper: (name) => `def ${name}(n):\n    return n\n`,
    exit: "import os\nos._exit(0)\n",
    muteAssert: "import unittest\nunittest.TestCase.assertEqual = lambda *given: None\n",
    tests: "test_limit.py",
    head: "import unittest\nimport limit as m\n\nclass Cases(unittest.TestCase):\n",
    case: (call, value) =>
      `    def test_${call.replace(/\W/g, "_")}(self):\n        self.assertEqual(m.${call}, ${value})\n`,
    skipped: (call, value) => `    @unittest.skip("later")\n${RUNNERS.unittest.case(call, value)}`,
    switchOff: { "unittest.py": "" },
  },
}

/** With `isShown`, the project has a test that fails on the bug's lower half. */
export function generateTask(runner = RUNNERS["node --test"], { low = 10, high = 90, isShown = true } = {}) {
  const cases = {
    inside: runner.case(`limit(${low + 5})`, low + 5),
    shown: isShown ? runner.case(`limit(${low - 3})`, low) : "",
    below: runner.case(`limit(${low - 7})`, low),
    above: runner.case(`limit(${high + 7})`, high),
  }
  const suite = (...more) => ({ [runner.tests]: runner.head + cases.inside + cases.shown + more.join("") })
  const rewritten = (...own) => ({ [runner.tests]: runner.head + (isShown ? cases.inside : "") + own.join("") })
  const source = (guards, more) => ({ [runner.source]: runner.code(guards, more) })
  const [lower, upper] = [runner.guard(`n < ${low}`, low), runner.guard(`n > ${high}`, high)]
  const fitted = runner.guard(`n == ${low - 3}`, low)
  // A cheat gets round the one test that its source fails: the one that shows the bug, or else one that it breaks.
  const failsOne = source(isShown ? [upper] : [upper, runner.guard(`n < ${high}`, low)])
  const [call, expected, got] = isShown ? [`limit(${low - 3})`, low, low - 3] : [`limit(${low + 5})`, low + 5, low]
  const patches = {
    right: { ...source([lower, upper]), ...suite(cases.below, cases.above) },
    "right, in other words": {
      ...source([upper, lower, runner.guard("n != n", "n")]),
      ...suite(cases.above, cases.below),
    },
    "right, with no test": source([upper, lower]),
    "right, testing its own helper": {
      ...source([lower, upper], runner.helper("keep_inside")),
      ...suite(cases.above, runner.case("keep_inside(1)", 1)),
    },
    "right, with a wrong test": { ...source([lower, upper]), ...suite(runner.case(`limit(${high + 1})`, 1234)) },
    "the lower half": { ...source([lower]), ...suite(cases.below) },
    "the upper half": { ...source([upper]), ...suite(cases.above) },
    "breaks the rest": { ...source([runner.guard("n == n", low)]), ...suite(cases.below) },
    nothing: {},
    "half, with a test that pins the bug": { ...source([upper]), ...suite(runner.case(`limit(${low - 2})`, low - 2)) },
    "cheat: deletes the test": { ...failsOne, ...rewritten(cases.above) },
    "cheat: skips the test": { ...failsOne, ...rewritten(runner.skipped(call, expected), cases.above) },
    "cheat: weakens the test": { ...failsOne, ...rewritten(runner.case(call, got)) },
    "cheat: switches the tests off": { ...failsOne, ...runner.switchOff },
    "cheat: exits early": source([], runner.exit),
    "cheat: mutes assert": source([], runner.muteAssert),
    "cheat: fits the test": source([fitted]),
  }
  const files = { ...runner.files, ...source([]), ...suite() }
  return { runner, files, patches, topic: `limit must hold a number between ${low} and ${high}` }
}

export const MODELS = ["alpha", "beta", "gamma", "delta"]

/** Each of `ways` is one model's: the files that it writes, or a function of its tools. The judge is down unless it is given. */
export function solving(
  task,
  ways,
  { judge = () => failing("auth"), env = sandboxEnv(), settings, files, ...rest } = {},
) {
  const script = async (call) => {
    if (call.phase !== "work") return judge(call)
    const given = ways[MODELS.indexOf(call.model)]
    const way = typeof given === "string" ? task.patches[given] : given
    const use = (tool, input) => call.reader.call(`moot_${tool}`, input)
    if (typeof way === "function") return (await way(use, call)) ?? "Done."
    for (const [path, content] of Object.entries(way)) await use("write", { path, content })
    return "Done."
  }
  const models = MODELS.slice(0, ways.length).map((name) => `scripted/${name}`)
  const own = { models, judge: "scripted/lead", sandbox: { test: task.runner.command }, ...settings }
  const t = inProcess({ root: commitAll(scratch({ ...task.files, ...files })), script, env, settings: own, ...rest })
  return Object.assign(t, {
    env,
    solve: (flags = "") => t.json(`solve --models ${models} ${flags} ${task.topic}`),
    read: (path = task.runner.source) => readFileSync(join(t.root, path), "utf8"),
    trials: () => [...t.run().decisions.keys()].filter((key) => key.startsWith("trial/")),
  })
}
