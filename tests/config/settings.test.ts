import { expect, test } from "bun:test"
import { join } from "node:path"
import { projectAt } from "../../lib/base/project.ts"
import { SettingsReader } from "../../lib/config/layers.ts"
import { registry } from "../../lib/features/index.ts"
import { scratch } from "../support/scratch.ts"

function load(project, { global, options, env } = {}) {
  const root = scratch({
    ...(project === undefined ? {} : { ".opencode/moot.json": project }),
    ...(global ? { "config/opencode/moot.json": global } : {}),
  })
  return new SettingsReader(
    {
      project: projectAt(root),
      options,
      env: { XDG_CONFIG_HOME: join(root, "config"), ...env },
    },
    registry.features,
  ).load()
}

test("the project's file goes over plugin options, which go over the global file", () => {
  const settings = load(
    { limits: { concurrency: 1 }, judge: { model: "a/project" } },
    {
      options: { rounds: 2, limits: { concurrency: 2, max_cost: 2 } },
      global: { rounds: 9, verbose: true, judge: { model: "a/global", variant: "high" } },
    },
  )
  expect(settings).toMatchObject({
    rounds: 2,
    verbose: true,
    limits: { concurrency: 1, max_cost: 2, silence_ms: 110_000 },
  })
  expect(settings.judge).toEqual({ model: "a/project" })
})

test("a file as editors save it gives the same settings as a clean one", () => {
  const clean = load({ rounds: 2, models: ["a/b"] })
  expect(load('\uFEFF{\r\n  // two\r\n  "rounds": 2,\r\n  "models": ["a/b",],\r\n}\r\n')).toEqual(clean)
  expect(load("")).toEqual(load(undefined))
})

test.each([
  ['{\n  "rounds": 2,\n  "modles": []\n}', /moot\.json:3: modles: unknown key; the valid keys are: .*models/],
  ['{\n"limits": {\n"concurrency": 0}}', /moot\.json:3: limits\.concurrency: expected a whole number from 1 to 64/],
  ['{"models": [\n"a/b",\n{"model": "a/c", "varient": "x"}]}', /moot\.json:3: models\.1\.varient: unknown key/],
  ['{"models": ["gpt-5"]}', /models\.0: expected "provider\/model"/],
  ['{\n"seat_tools": "some"}', /moot\.json:2: seat_tools: "some" is unknown; choose from: opening, always, never/],
  ['{\n"rounds": 2\n"verbose": true}', /moot\.json:3: not valid JSON: comma expected/],
  ["[]", /expected an object/],
  ["[".repeat(100_000), /moot\.json.*nested/],
  [new Uint8Array([0xff, 0xfe, 0x7b, 0]), /cannot be read as UTF-8/],
])("fault %# names its file, line and cause", (source, message) => expect(() => load(source)).toThrow(message))
