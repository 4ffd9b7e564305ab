import { expect, test } from "bun:test"
import { chmodSync } from "node:fs"
import { join } from "node:path"
import { inProcess } from "../../support/in-process.ts"
import { moot } from "../../support/shell.ts"

test("doctor names the layer behind each setting, and each fault with its cure", async () => {
  const models = ["scripted/beta", "gone/one", { model: "scripted/alpha", variant: "max" }]
  const t = inProcess({ settings: { rounds: 2 }, files: { ".config/opencode/moot.json": { verbose: true } } })
  await t.moot("debate Which?")
  chmodSync(join(t.root, ".moot/log.db"), 0o644)
  t.settings.models = models
  const { settings, seats, faults } = await t.json("doctor")
  const from = (name) => settings.find(({ key }) => key === name).from
  expect([from("rounds"), from("verbose"), from("limits.max_cost")]).toEqual([
    "plugin options",
    join(t.root, ".config/opencode/moot.json"),
    "default",
  ])
  expect(seats.map(({ model }) => model)).toEqual([
    "scripted/beta",
    "gone/one (unusable)",
    "scripted/alpha (unusable)",
    "scripted/lead (the chat's model)",
    "scripted/lead (the chat's model)",
  ])
  expect(faults.join("\n")).toMatch(/"max".*high, low.*gone\/one is not connected.*Connect its provider.*chmod 600/s)
})

test("doctor checks the models of agents that replace a role, and a set judge goes before the moderator's", async () => {
  const agent = (name, id) => ({ name, prompt: "", temperature: null, model: { id, variant: null } })
  const t = inProcess({ catalog: { agents: [agent("advocate", "gone/one"), agent("moderator", "scripted/gamma")] } })
  const { seats, faults } = await t.json("doctor")
  expect([seats.slice(-2).map(({ model }) => model), faults.length]).toEqual([
    ["gone/one (unusable)", "scripted/gamma"],
    1,
  ])
  t.settings = { judge: "scripted/beta" }
  await expect(t.moot("debate Which?")).rejects.toThrow("gone/one is not connected, and it is the model of your agent")
  expect((await t.json("debate --agents critic,reviewer Which?")).seats.at(-1).model).toBe("scripted/beta")
})

test("without OpenCode, doctor still reports, and a debate says what is missing", async () => {
  const { root } = inProcess()
  expect(await moot(root, ["doctor"])).toMatchObject({
    code: 1,
    out: expect.stringMatching(/limits\.max_cost.*Conclusion.*OpenCode was not found.*1 fault found\.\s*$/s),
  })
  expect(await moot(root, ["debate", "x"])).toMatchObject({
    code: 2,
    out: "",
    err: expect.stringContaining("OpenCode was not found"),
  })
})
