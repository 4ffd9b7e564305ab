import { expect, test } from "bun:test"
import { readFileSync, renameSync } from "node:fs"
import { join } from "node:path"
import { runLine } from "../../../lib/commands/dispatch.ts"
import { reviewedProject } from "../../support/reviewing.ts"
import { codeReviewing, finding } from "../../support/scripts.ts"

const FILE = ".opencode/moot-dismissed.json"
const USERS =
  "function find(db, name) {\n  const sql = `select * from users where name = '$" +
  "{name}'`\n  return db.query(sql)\n}\n"
const onQuery = (title, more) => finding({ title, file: "users.js", line: 3, quote: "return db.query(sql)", ...more })
const [UNBOUNDED, INJECTION] = [onQuery("The result is unbounded"), onQuery("SQL injection through name")]
const both = (text, check) => codeReviewing({ alpha: text, beta: text }, check)
const blocking = ({ findings }) =>
  findings.flatMap(({ members }) => members.filter(({ blocks }) => blocks).map(({ title }) => title))
const entriesIn = (t) => JSON.parse(readFileSync(join(t.root, FILE), "utf8")).dismissed

test("two faults on one quote are each shown, checked and dismissed by themselves", async () => {
  const t = reviewedProject({ script: codeReviewing({ alpha: UNBOUNDED, beta: INJECTION }) })
  expect((await t.review({ "users.js": USERS })).findings.map(({ state }) => state)).toEqual(["confirmed", "confirmed"])
  await t.moot("dismiss 1 The table has ten rows")
  for (const flags of ["", "--full"])
    expect(blocking(await t.review({}, flags))).toEqual(["SQL injection through name"])
})

test("claims that words put together are all shown, and one dismissal covers them all", async () => {
  const other = onQuery("The result of the select is not bounded", { line: 2, quote: "select * from users" })
  const t = reviewedProject({
    script: codeReviewing({ alpha: onQuery("The result of the query is unbounded"), beta: other }),
  })
  expect((await t.review({ "users.js": USERS })).findings).toHaveLength(1)
  for (const line of ["show", "export --format github", "export --format sarif", "dismiss 1 Ten rows"])
    expect((await t.moot(line)).text).toMatch(/is unbounded.*is not bounded/s)
  for (const flags of ["", "--full"]) expect((await t.review({}, flags)).outcome).toBe("approve")
})

test("the same claim on a copy of the code is not dismissed, and no checker is asked to", async () => {
  const t = reviewedProject({ script: both(INJECTION, "CHECK: dismissed") })
  await t.review({ "users.js": USERS })
  await t.moot("dismiss 1 The name is a constant")
  const copy = USERS.replace("find(db, name)", "search(db, { query: name })")
  for (const flags of ["", "--full"])
    expect((await t.review({ "users.js": copy + USERS }, flags)).outcome).toBe("request_changes")
})

test("other words, or an edit that leads up to the code, go to a checker with the reason, whose answer lasts", async () => {
  const at = { file: "a.js", line: 2, quote: "send(user.email, order.total)" }
  const source = (line) => `function bill(user, order) {${line}\n  send(user.email, order.total)\n}\n`
  const t = reviewedProject({ script: both(finding({ ...at, title: "user may be null" })) })
  await t.review({ "a.js": source("") })
  await t.moot("dismiss 1 Callers pass a user")
  for (const [title, line] of [
    ["order may be undefined", ""],
    ["user may be null", " user = users.get(id)"],
  ]) {
    t.script = both(finding({ ...at, title }))
    expect(blocking(await t.review({ "a.js": source(line) }, "--full"))).toContain(title)
    expect(t.calls.at(-1).prompt).toMatch(/<claim>.*<dismissed>\nuser may be null.*Callers pass a user/s)
  }
  t.script = both(finding({ ...at, title: "用户可能为空" }), "CHECK: dismissed")
  expect((await t.review({}, "--full")).outcome).toBe("approve")
  expect([(await t.review()).outcome, t.calls]).toEqual(["approve", []])
})

test("two models that name different things in like words are not corroborated", async () => {
  const at = { file: "a.js", quote: "send(user.email, order.total)" }
  const reviews = {
    alpha: finding({ ...at, title: "user may be null here" }),
    beta: finding({ ...at, title: "order may be null here" }),
  }
  const t = reviewedProject({ script: codeReviewing(reviews, "EVIDENCE: a.js:1\nCHECK: refuted") })
  expect((await t.review({ "a.js": `${at.quote}\n` })).outcome).toBe("approve")
})

test("dismiss takes several findings, all or none, and stats counts each once", async () => {
  const t = reviewedProject()
  await t.review({ "a.js": "eval(one)\n", "b.js": "eval(two)\n", "c.js": "eval(three)\n" })
  await expect(t.moot("dismiss 1 404 is expected")).rejects.toThrow(/"404".*put the reason in quotes/)
  await expect(t.moot("dismiss 2 3")).rejects.toThrow(/Give a reason/)
  await t.moot("dismiss 2, 3 They are sandboxed")
  await runLine(["dismiss", "#2", "1 caller, and it is safe"], t.context())
  expect(entriesIn(t).map(({ file, reason }) => [file, reason])).toEqual([
    ["b.js", "1 caller, and it is safe"],
    ["c.js", "They are sandboxed"],
  ])
  for (const flags of ["", "--full", "--full"]) await t.review({}, flags)
  await t.moot("dismiss 2 Again")
  expect((await t.json("stats")).models[0].dismissed).toEqual({ times: 2, of: 3 })
})

test("a dismissal follows a new file that is renamed, if a checker agrees", async () => {
  const t = reviewedProject({ script: both(INJECTION, "CHECK: dismissed") })
  await t.review({ "users.js": USERS })
  await t.moot("dismiss 1 The name is a constant")
  renameSync(join(t.root, "users.js"), join(t.root, "people.js"))
  expect([(await t.review({}, "--full")).outcome, t.phases().at(-1)]).toEqual(["approve", "check"])
})

test("deleting an entry brings its finding back", async () => {
  const t = reviewedProject()
  await t.review({ "a.js": "eval(one)\n" })
  await t.moot("dismiss 1 Safe")
  expect((await t.review({ "b.js": "b\n" })).outcome).toBe("approve")
  expect((await t.review({ [FILE]: { dismissed: [] } })).outcome).toBe("request_changes")
})

test("a file of the first format still dismisses what its user was shown, and nothing else", async () => {
  const released = readFileSync(join(import.meta.dir, "../../fixtures/dismissed-1.json"), "utf8")
  const t = reviewedProject({
    files: { [FILE]: released },
    script: codeReviewing({ alpha: UNBOUNDED, beta: INJECTION }),
  })
  const result = await t.review({ "users.js": USERS })
  expect([blocking(result), result.dismissed, t.phases()]).toEqual([
    ["SQL injection through name"],
    1,
    ["review", "review", "check"],
  ])
  await t.moot("dismiss 1 Names are checked")
  expect(entriesIn(t)).toEqual([
    JSON.parse(released).dismissed[0],
    expect.objectContaining({ title: "SQL injection through name" }),
  ])
})
