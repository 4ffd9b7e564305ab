import { expect, test } from "bun:test"
import { existsSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { inProcess } from "../../support/in-process.ts"
import { reviewing } from "../../support/scripts.ts"

const FILE = ".opencode/moot.json"
const settingsOf = (t, feature) => t.context().settings.load(feature)
const read = (t, file = FILE) => readFileSync(join(t.root, file), "utf8")

test("setup lists the connected models with variants and prices, calls none, and writes nothing", async () => {
  const t = inProcess()
  expect((await t.moot("ricks setup")).text).toContain("| scripted/alpha | high, low | $1 / $2 |")
  expect([t.calls, readdirSync(t.root)]).toEqual([[], []])
})

test("every shortcut works", async () => {
  const t = inProcess()
  const after = async (shortcut) => {
    await t.moot(`ricks setup ${shortcut}`)
    return settingsOf(t).ricks
  }
  expect((await after("select all")).models).toHaveLength(6)
  expect((await after("toggle scripted/beta")).models).not.toContain("scripted/beta")
  expect((await after("deselect all")).models).toEqual([])
  expect((await after("toggle scripted/alpha")).models).toEqual(["scripted/alpha"])
  expect((await after("reasoning scripted/alpha high")).models).toEqual([{ model: "scripted/alpha", variant: "high" }])
  for (const shortcut of ["max rounds 7", "strategy exact", "timeout 120000"]) await after(shortcut)
  expect(await after("hide by default on")).toMatchObject({
    max_rounds: 7,
    strategy: "exact",
    timeout_ms: 120_000,
    hide_rounds: true,
  })

  const global = ".config/opencode/moot.json"
  expect(existsSync(join(t.root, global))).toBe(false)
  await after("save as default on")
  await after("max rounds 8")
  expect(JSON.parse(read(t, global)).ricks).toMatchObject({
    max_rounds: 8,
    strategy: "exact",
    models: [{ variant: "high" }],
  })
  await t.moot("setup toggle scripted/gamma")
  expect(settingsOf(t).models).toEqual(["scripted/gamma"])
})

test("several models are seated or toggled at once, and one wrong name changes nothing", async () => {
  const alpha = { model: "scripted/alpha", variant: "high" }
  const t = inProcess({ files: { [FILE]: { models: [alpha, "scripted/delta"] } } })
  await t.moot(["setup", "scripted/beta", "scripted/alpha,scripted/beta"])
  expect(settingsOf(t).models).toEqual(["scripted/beta", alpha])
  await t.moot("setup toggle scripted/beta, scripted/gamma scripted/delta")
  await expect(t.moot("setup scripted/beta scripted/gama")).rejects.toThrow(/Nothing was changed.*"scripted\/gamma"/)
  expect(settingsOf(t).models).toEqual([alpha, "scripted/gamma", "scripted/delta"])
  await t.moot("ricks setup toggle scripted/alpha scripted/gamma")
  await expect(t.moot("ricks setup --global select all")).rejects.toThrow("Unknown shortcut")
  expect([settingsOf(t).ricks.models, t.calls]).toEqual([["scripted/delta"], []])
})

test("--global edits the global file alone, and says where the project overrides it", async () => {
  const global = ".config/opencode/moot.json"
  const t = inProcess({ files: { [FILE]: { models: ["scripted/delta"] } } })
  const before = read(t)
  const { text } = await t.moot("setup --global toggle scripted/alpha scripted/beta")
  expect(text).toContain(`\`models\` is still set by ${join(t.root, FILE)}`)
  const { notices, template } = await t.json("setup --global judge scripted/gamma")
  expect([notices, JSON.parse(read(t, global))]).toEqual([
    [],
    { models: ["scripted/alpha", "scripted/beta"], judge: "scripted/gamma" },
  ])
  await t.moot(template.replace("/moot ", "").replace("[x] scripted/beta", "[ ] scripted/beta"))
  expect([JSON.parse(read(t, global)).models, read(t)]).toEqual([["scripted/alpha"], before])
})

test("edits keep comments, other keys, fallbacks and line ends", async () => {
  const source =
    '\uFEFF{\n  // Mine\n  "rounds": 2,\n  "models": [\n    "scripted/beta", // cheap\n    "scripted/gamma",\n    /* best */ { "model": "scripted/alpha", "fallback": ["scripted/delta"] },\n  ],\n}\n'
  const t = inProcess({ files: { [FILE]: source.replaceAll("\n", "\r\n") } })
  await t.moot("setup toggle scripted/gamma\nreasoning scripted/alpha low\ntoggle scripted/lead\nmax rounds 2")
  expect(read(t)).toMatch(/\/\/ Mine.*\/\/ cheap.*\/\* best \*\//s)
  expect(read(t)).not.toMatch(/[^\r]\n/)
  expect(settingsOf(t)).toMatchObject({
    rounds: 2,
    models: ["scripted/beta", { variant: "low", fallback: ["scripted/delta"] }, "scripted/lead"],
  })
  await t.moot("setup deselect all")
  expect([settingsOf(t).models, read(t).includes("// cheap")]).toEqual([[], true])
})

test("the template applies whole or not at all", async () => {
  const t = inProcess({ files: { [FILE]: { ricks: { models: ["gone/one", "scripted/lead"] } } } })
  const before = read(t)
  const form = (await t.json("ricks setup")).template
    .slice(1)
    .replace("[x] scripted/lead", "[ ] scripted/lead")
    .replace("[ ] scripted/alpha", "[X] scripted/alpha | reasoning: low")
    .replace("sequential", "parallel")
  await expect(t.moot(form.replace("rounds: 5", "rounds: 101"))).rejects.toThrow(
    /Nothing was changed.*max_rounds.*1 to 100/,
  )
  await expect(t.moot(form.replace("low", "max"))).rejects.toThrow(/Nothing was changed\. Line \d+: Unknown variant/)
  await expect(t.moot(`${form}\ncolour: red`)).rejects.toThrow(/Unknown shortcut "colour: red"/)
  expect(read(t)).toBe(before)
  await t.moot(form.replaceAll("\n", "\r\n"))
  expect(settingsOf(t).ricks).toMatchObject({
    order: "parallel",
    models: [{ model: "scripted/alpha", variant: "low" }, "gone/one"],
  })
})

test("a task that begins with the word setup is a task", async () => {
  expect((await inProcess({ script: reviewing() }).json("ricks setup a CI pipeline")).topic).toBe("setup a CI pipeline")
  const t = inProcess()
  for (const typo of ["help", "selct all"])
    await expect(t.moot(`ricks setup ${typo}`)).rejects.toThrow(/Unknown shortcut/)
  expect([(await t.moot("ricks setup.")).text, t.calls]).toEqual([expect.stringContaining("Connected models"), []])
})

test("other plugins' files take effect, each for its own feature alone and under moot.json", async () => {
  const t = inProcess({
    files: {
      ".opencode/group-discuss.json": {
        defaults: { rounds: 2, timeout: 9000 },
        consensus: { threshold: 0.5, keywords: [] },
        presets: { mine: { agents: ["critic", "bridge"], colour: 1 } },
        logging: {},
      },
      ".opencode/design-lab.json": {
        $schema: "x",
        models: ["a/b", { model: "a/c", variant: null }],
        base_output_dir: "out",
      },
      ".opencode/ricks.settings.json": {
        selectedModels: ["a/b", "a/c"],
        modelVariants: { "a/c": "high" },
        maxRetries: 3,
        hideByDefault: true,
        initialized: true,
      },
      "opencode.jsonc":
        '{ // mine\n "ricks": { "models": ["a/z"], "strategy": "json", "maxRounds": 100, "timeoutMs": 120000 } }',
      ".config/opencode/plugins/advisor-config.json": {
        advisorModel: "a/global",
        advisorSystem: null,
        maxAdvisorCalls: 3,
        debug: false,
      },
      ".config/opencode/moot.json": { rounds: 9, advisor: { max_calls: 4 } },
      ".opencode/plugins/advisor-config.json": { advisorModel: "a/local" },
      [FILE]: { consensus: { threshold: 0.9 } },
    },
  })
  expect(settingsOf(t, "discuss")).toMatchObject({
    rounds: 2,
    models: [],
    consensus: { threshold: 0.9 },
    limits: { turn_timeout_ms: 9000 },
    presets: { mine: { agents: ["critic", "bridge"] } },
  })
  expect(settingsOf(t, "lab")).toMatchObject({
    models: ["a/b", { variant: null }],
    default_variant: "max",
    lab: { output_dir: "out" },
    limits: { turn_timeout_ms: 600_000 },
  })
  expect(settingsOf(t, "ricks").ricks).toMatchObject({
    models: ["a/b", { model: "a/c", variant: "high" }],
    max_rounds: 4,
    strategy: "json",
    timeout_ms: 120_000,
    hide_rounds: true,
  })
  expect(settingsOf(t, "advisor").advisor).toMatchObject({ model: "a/local", max_calls: 4 })
  expect((await t.json("doctor")).ignored.map((line) => line.split(": ")[1])).toEqual([
    "consensus.keywords, presets.mine.colour, logging",
    "initialized",
  ])
})

test("a fault in another plugin's file names its line and key, and stops only that feature", async () => {
  const t = inProcess({
    files: { ".opencode/ricks.settings.json": '{\n"maxRetries": 500\n}', ".opencode/design-lab.json": "{" },
  })
  await expect(t.moot("ricks Plan it")).rejects.toThrow(/ricks\.settings\.json:2 \(maxRetries\): ricks\.max_rounds/)
  expect((await t.json("debate Which?")).status).toBe("finished")
})

test("the judge and the advisor are set, kept by the template, and handed back", async () => {
  const t = inProcess({
    files: { ".opencode/moot.json": '{ "judge": { "model": "scripted/beta", "fallback": ["scripted/gamma"] } }' },
  })
  const saved = () => JSON.parse(readFileSync(join(t.root, ".opencode/moot.json"), "utf8"))
  const { template } = await t.json("setup advisor scripted/alpha high")
  await t.moot(template.replace("/moot ", ""))
  expect(saved()).toMatchObject({
    judge: { fallback: ["scripted/gamma"] },
    advisor: { model: { model: "scripted/alpha", variant: "high" } },
  })
  await t.moot("setup judge none")
  expect(saved().judge).toBeNull()
  await expect(t.moot("setup judge scripted/nope")).rejects.toThrow(/Unknown model/)
})
