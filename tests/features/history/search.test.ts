import { Database } from "bun:sqlite"
import { expect, test } from "bun:test"
import { join } from "node:path"
import { toolsOf } from "../../../lib/commands/tools.ts"
import { registry } from "../../../lib/features/index.ts"
import { failing, inProcess } from "../../support/in-process.ts"
import { commitAll, write } from "../../support/scratch.ts"
import { codeReviewing, debater, finding, planning } from "../../support/scripts.ts"

test("search finds topics, verdicts and turns, in Chinese too, and takes any text as words", async () => {
  const t = inProcess({
    script: (call) => `${call.prompt.includes("缓存") ? "建议使用分布式锁。" : "Sharding hurts."}\n${debater()(call)}`,
  })
  const english = (await t.json("debate Which database?")).id
  const chinese = (await t.json("debate 如何设计缓存失效策略")).id
  const found = async (query) => (await t.json(`search ${query}`)).map(({ id }) => id)
  expect(
    await Promise.all(
      ["databases", "shard", "缓存", "分布式锁", "存缓", "PostgreSQL 失效", "what about the database"].map(found),
    ),
  ).toEqual([[english], [english], [chinese], [chinese], [], [chinese], [english, chinese]])
  for (const query of ['"', "NEAR(a", "topic:* OR", "'; DROP TABLE runs"]) expect(await found(query)).toEqual([])

  const tool = toolsOf(registry.features).find(({ name }) => name === "moot")
  expect((await tool.run({ action: "search", query: "database" }, t.context("tool"))).text).toMatch(
    /Which database.*Verdict: Sharding hurts\. Use PostgreSQL/s,
  )
  await t.moot(`forget ${english}`)
  expect(await found("database")).toEqual([])
})

test("stats counts each model's record with its sample, once, and rebuilds from the events", async () => {
  const t = inProcess({ settings: { models: ["scripted/alpha", "scripted/beta", "scripted/gamma"] } })
  await t.moot("debate Which?")
  await t.moot("fork --seat judge=scripted/delta")
  t.script = (call) => (call.model === "gamma" && call.round === 2 ? failing() : debater(99)(call))
  await t.moot("debate --agents advocate,critic,reviewer --option X --option Y Which?")
  t.script = planning()
  for (const workflow of ["plan", "blind_review"]) await t.moot(`lab --workflow ${workflow} OAuth`)
  write(commitAll(t.root), { "sum.js": "i <= list.length" })
  t.script = codeReviewing({ beta: finding() })
  await t.moot("review")

  const stats = await t.json("stats")
  const of = (name) => stats.models.find(({ model }) => model === `scripted/${name}`)
  expect(of("alpha")).toMatchObject({
    answers: 8,
    changed: { times: 0, of: 2 },
    won: { times: 1, of: 1 },
    alone: { times: 0, of: 1 },
  })
  expect(of("beta")).toMatchObject({
    changed: { times: 1, of: 2 },
    alone: { times: 1, of: 1 },
    unique: { times: 1, of: 1 },
  })
  expect(of("gamma").failed).toEqual({ times: 1, of: 5 })
  expect(stats.later_rounds).toMatchObject({ changed: { times: 1, of: 2 }, cost: expect.closeTo(0.05) })
  expect(stats.models.reduce((sum, { cost }) => sum + cost, 0)).toBeCloseTo(
    (t.calls.length + t.sideCalls.length) * 0.01,
  )
  expect((await t.moot("stats")).text).toContain("50% (1 of 2)")

  using db = new Database(join(t.root, ".moot/log.db"))
  db.run("DELETE FROM run_facts; INSERT INTO stale_runs SELECT n FROM runs")
  expect(await t.json("stats")).toEqual(stats)
})
