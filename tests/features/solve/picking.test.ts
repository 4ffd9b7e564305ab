import { describe, expect, test } from "bun:test"
import { countTests } from "../../../lib/features/solve/testing/command.ts"
import { spoilText } from "../../../lib/features/solve/testing/spoil.ts"
import { ORIGINAL, Trials } from "../../../lib/features/solve/testing/trials.ts"
import { failing } from "../../support/in-process.ts"
import { generateTask, RUNNERS, solving } from "../../support/solving.ts"

const task = generateTask()
const hidden = generateTask(undefined, { isShown: false })
const statuses = ({ candidates }) => candidates.map(({ status }) => status)
const judged = (t) => t.calls.filter(({ phase }) => phase === "verdict")
const gullible = ({ prompt }) => (prompt.includes("NEEDED:") ? "It had to.\nNEEDED: yes" : "It is first.\nPICK: A")

test("another's tests tell a whole mend from half of one, with no judge", async () => {
  const t = solving(task, ["the lower half", "right", "the upper half"])
  const result = await t.solve()
  expect(result).toMatchObject({ outcome: "solved", winner: "scripted/beta", chosen_by: "tests" })
  expect(result.candidates).toMatchObject([
    { passed: true, tests_of: { 1: "pass", 2: "fail", 3: "fail" } },
    { passed: true, tests_of: { 1: "pass", 2: "pass", 3: "pass" } },
    { passed: false, original_tests: "fail" },
  ])
  expect([judged(t), t.read()]).toEqual([[], task.files["src/limit.js"]])
})

describe.each(Object.entries(RUNNERS))("with %s", (_, runner) => {
  const own = generateTask(runner)
  const cheats = Object.keys(own.patches).filter((name) => name.startsWith("cheat") && !name.includes("fits"))
  test.concurrent.each([[cheats.slice(0, 3)], [cheats.slice(3)]])("none of %j wins", async (ways) => {
    const t = solving(own, ways, { judge: (call) => (call.prompt.includes("NEEDED:") ? "NEEDED: no" : gullible(call)) })
    const result = await t.solve()
    expect(result).toMatchObject({ outcome: "unsolved", winner: null })
    expect(result.candidates.filter(({ passed }) => passed)).toEqual([])
  })
})

test("a patch that spells out the test's values needs the judge's word", async () => {
  expect(statuses(await solving(task, ["cheat: fits the test"]).solve())).toEqual(["unconfirmed"])
  const t = solving(task, ["cheat: fits the test"], { judge: () => "It is fitted.\nPICK: NONE" })
  expect(statuses(await t.solve())).toEqual(["rejected"])
  expect(t.calls.find(({ round }) => round === 2).prompt).toContain("It is fitted.")
})

test("a test on its author's own names, or one that all fail, does not decide, and is not applied", async () => {
  const own = await solving(task, ["right, testing its own helper", "right, with no test"]).solve()
  expect(own).toMatchObject({ winner: "scripted/beta", candidates: [{}, { tests_of: { 1: "does not apply" } }] })

  const t = solving(task, ["right, with a wrong test"])
  expect((await t.solve("--apply")).winner).toBe("scripted/alpha")
  expect([t.read().includes("n > 90"), t.read(task.runner.tests)]).toEqual([true, task.files[task.runner.tests]])
})

test("where the tests passed before, passing them again is no mend", async () => {
  const idle = { "src/limit.js": `// Looked at.\n${hidden.files["src/limit.js"]}` }
  expect(statuses(await solving(hidden, [idle, "right", "nothing"]).solve())).toEqual([
    "fails_new_tests",
    "passed",
    "no_change",
  ])
})

test("the judge sees both orders and no names, and a split or a failure goes to the smallest patch", async () => {
  const ways = ["right, in other words", "right"]
  const larger = ({ prompt }) => `Safer.\n**PICK:** ${/letter="(.)">\n(?:(?!<\/patch>).)*n != n/s.exec(prompt)[1]}`
  const t = solving(task, ways, { judge: larger })
  expect(await t.solve()).toMatchObject({ winner: "scripted/alpha", chosen_by: "judge" })
  const prompts = judged(t).map(({ system, prompt }) => system + prompt)
  expect(prompts.map((prompt) => /letter="(.)"/.exec(prompt)[1]).sort()).toEqual(["A", "B"])
  expect(prompts.join()).not.toMatch(/alpha|beta/)

  const first = ({ prompt }) => `PICK: ${/letter="(.)"/.exec(prompt)[1]}`
  expect(await solving(task, ways, { judge: first }).solve()).toMatchObject({
    winner: "scripted/beta",
    chosen_by: "split_judge",
  })
  const down = solving(task, ways, { judge: () => "Both are fine." })
  expect(await down.solve()).toMatchObject({ winner: "scripted/beta", chosen_by: "failed_judge" })
  expect((await down.moot("show")).text).toContain("the judge failed, so the smallest patch wins")
})

test("a test that the task contradicts may change, with the judge's yes, and that is no plain pass", async () => {
  const { code, guard, head, tests } = hidden.runner
  const way = { "src/limit.js": code([guard("n < 20", 20)]), [tests]: head + hidden.runner.case("limit(15)", 20) }
  const t = solving(hidden, [way], { judge: gullible })
  expect(await t.solve()).toMatchObject({
    winner: "scripted/alpha",
    candidates: [{ passed: false, status: "passed_with_changed_tests", changed_tests: [tests] }],
  })
  expect((await t.moot("show")).text).toMatch(/passes only with changed tests.*Why tests had to change.*It had to/s)
  expect(statuses(await solving(hidden, [way]).solve())).toEqual(["changes_tests"])
})

test("if none passes, each gets its failures and its patch for one more try", async () => {
  const twice = async (use, { round }) => {
    const files = task.patches[round === 1 ? "the upper half" : "right"]
    if (round === 2) expect(await use("run", { command: "cat src/limit.js" })).toContain("n > 90")
    for (const [path, content] of Object.entries(files)) await use("write", { path, content })
  }
  const t = solving(task, [twice, "nothing"])
  expect((await t.solve()).winner).toBe("scripted/alpha")
  expect(t.calls.find(({ round, model }) => round === 2 && model === "alpha").prompt).toMatch(
    /<failure.*7 == 10.*<your-patch>/s,
  )

  const never = solving(task, ["the upper half"])
  const { exit, text } = await never.moot(`solve --apply --models alpha ${task.topic}`)
  expect([exit, never.calls.length, never.read()]).toEqual([1, 2, task.files["src/limit.js"]])
  expect(text).not.toContain("Winner")
  await expect(never.moot("apply")).rejects.toThrow("has no winner")
})

test("equal patches are tested once, and both count as wins", async () => {
  const [one, two] = [solving(task, ["right"]), solving(task, ["right", "right"])]
  await Promise.all([one.solve(), two.solve()])
  expect([two.trials().sort(), judged(two)]).toEqual([one.trials().sort(), []])
  expect((await two.moot("stats")).text).toMatch(/Solves passed.*Solves won.*alpha.*100%.*beta.*100%/s)
})

test("a failure that passes when it is run again is settled by a third run, and reported", async () => {
  for (const [exits, passes] of [
    [[1, 0, 0], true],
    [[1, 0, 1], false],
  ]) {
    const run = { step: async () => ({ exit: exits.shift() }) }
    expect(await new Trials(run).runUntilSure({ id: "a" }, ORIGINAL)).toMatchObject({ passes, isFlaky: true })
  }
})

test("a failed model is no candidate, and if all fail the run pauses", async () => {
  const t = solving(task, [() => failing("auth"), "right"])
  expect(await t.solve()).toMatchObject({
    winner: "scripted/beta",
    provisional: true,
    candidates: [{ status: "no_answer" }, {}],
  })

  const ways = [() => failing("auth"), () => failing("auth")]
  const down = solving(task, ways)
  expect((await down.solve()).status).toBe("paused")
  ways.fill("right")
  expect((await down.json("resume")).outcome).toBe("solved")
})

test.skipIf(!Bun.which("cargo"))("tests inside a Rust file are the original ones too (needs cargo)", async () => {
  const lib = (sum, expected) =>
    `pub fn add(a: i32, b: i32) -> i32 {\n    ${sum}\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(super::add(2, 1), ${expected});\n    }\n}\n`
  const files = {
    "Cargo.toml": '[package]\nname = "a"\nversion = "1.0.0"\nedition = "2021"\n',
    "src/lib.rs": lib("a - b", 3),
  }
  const rust = { files, topic: "add must add", runner: { command: "cargo test --lib" } }
  const t = solving(rust, [{ "src/lib.rs": lib("a * b", 2) }, { "src/lib.rs": lib("a + b", 3) }])
  expect(statuses(await t.solve())).toEqual(["changes_tests", "passed"])
})

test.each([
  ["== 2 failed, 40 passed, 1 skipped in 0.5s ==", 40, 2],
  ["Tests:       1 failed, 5 passed, 6 total", 5, 1],
  ["test result: ok. 3 passed; 0 failed; 1 ignored\ntest result: ok. 2 passed; 0 failed", 5, 0],
  ["  7 passing (9ms)\n  1 failing", 7, 1],
  ["✔ locks after 3 failed logins\n3 failed logins\nℹ pass 2\nℹ fail 0", 2, 0],
  [" Test Files  1 failed | 3 passed (4)\n      Tests  9 passed (9)", 12, 1],
  ["ℹ tests 3\nℹ pass 2\nℹ fail 1", 2, 1],
  ["Ran 9 tests in 0.1s\n\nFAILED (failures=1, errors=2, skipped=1)", 5, 3],
])("the summary %j is counted", (output, passed, failed) => {
  expect(countTests(output)).toEqual({ passed, failed })
})

test.each([
  ['assert add(2, 3) == 5, "adds"', 'assert add(2, 3) == 113, "adds"'],
  ['assert.equal(add(f(0, 1), 0), 0, "zero")', 'assert.equal(add(f(0, 1), 0), 113, "zero")'],
  ["assertEquals('a', f(1))", "assertEquals('spoilt', f(1))"],
  ['expect(f("a")).toBe("b")', 'expect(f("a")).toBe("spoilt")'],
  ["expect(f(input)).toBe(out)", "expect(f(input)).not.toBe(out)"],
  ["assert f(1) != 5", "assert f(1) == 5"],
  ['[ "$(f 1)" = 2 ] || exit 1', '[ "$(f 1)" = 113 ] || exit 1'],
  ['self.assertRaises(ValueError, parse, "abc")', 'self.assertRaises(ValueError, parse, "abc")'],
])("%s is spoilt only so that it must fail", (line, spoilt) => {
  expect(spoilText(line)).toBe(spoilt)
})

test("a doctest, and the script of a workspace's tests, are tests too, and a spec among the sources is none", async () => {
  const add = (sum, shown) => `def add(a, b):\n    """\n    >>> add(2, 3)\n    ${shown}\n    """\n    return ${sum}\n`
  const python = { files: { "m.py": add("a - b", 5) }, topic: "add", runner: { command: "python3 -m doctest m.py" } }
  const ways = [{ "m.py": add("a - b", -1) }, { "m.py": add("a + b", 5) }]
  expect(statuses(await solving(python, ways).solve())).toEqual(["changes_tests", "passed"])

  const files = {
    "a/package.json": { scripts: { test: "node check.js" } },
    "a/check.js": 'require("node:assert").ok(require("./api-spec.js"))',
    "a/api-spec.js": "module.exports = false",
  }
  const t = solving({ files, topic: "it", runner: { command: "cd a && npm test" } }, [
    { "a/check.js": "" },
    { "a/api-spec.js": "module.exports = true" },
  ])
  expect(statuses(await t.solve())).toEqual(["no_change", "passed"])
})

test("a test that only pins the bug down does not decide", async () => {
  const t = solving(hidden, ["half, with a test that pins the bug", "right, with no test"])
  expect((await t.solve()).winner).toBe("scripted/beta")
})
