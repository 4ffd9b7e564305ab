import { expect, test } from "bun:test"
import { join } from "node:path"
import { BINARIES, configFor, isolatedEnv, projectFor, serve } from "../support/opencode.ts"
import { scriptedProvider } from "../support/provider.ts"
import { readRun, realHost } from "../support/real-host.ts"
import { scratch, write } from "../support/scratch.ts"
import { debater, isSeat } from "../support/scripts.ts"
import { start } from "../support/shell.ts"
import { hasTmux, terminal } from "../support/terminal.ts"

/* OpenCode 1 runs commands through the relay provider. These tests show that it stays out of the user's way. */

test("opencode run --command debate prints the verdict", async () => {
  const root = projectFor(await scriptedProvider(debater()))
  const { out, code } = await start([BINARIES[1], "run", "--command", "debate", 'Tabs vs "Spaces"'], {
    cwd: root,
    env: isolatedEnv(),
  })
  expect([code, readRun(root).input.topic]).toEqual([0, 'Tabs vs "Spaces"'])
  expect(out).toContain("Use PostgreSQL: the verdict.")
})

test("a user with no model and no provider block keeps their default model", async () => {
  const provider = await scriptedProvider(debater())
  // The provider is known from the model catalogue, and connected by an environment variable.
  const { limit, cost } = configFor(provider).provider.scripted.models.lead
  const model = {
    id: "only",
    name: "Only",
    release_date: "2026-01-01",
    attachment: false,
    reasoning: false,
    temperature: true,
    tool_call: true,
    limit,
    cost,
  }
  const catalogue = {
    house: {
      id: "house",
      name: "House",
      env: ["HOUSE_API_KEY"],
      npm: "@ai-sdk/openai-compatible",
      api: provider.url,
      models: { only: model },
    },
  }
  const path = join(write(scratch(), { "models.json": catalogue }), "models.json")
  const server = await serve(1, { ...isolatedEnv(), OPENCODE_MODELS_PATH: path, HOUSE_API_KEY: "x" })
  const unset = { model: undefined, small_model: undefined, provider: undefined, enabled_providers: undefined }
  const s = await realHost(1, { server, config: unset })

  expect(await s.chat.say("Hello")).toBe("The lead model answers.")
  expect(await s.chat.command("debate", "Which?")).toContain("advocate (house/only)")
  expect(await s.chat.say("Again")).toBe("The lead model answers.")
  expect(new Set(provider.calls.map(({ model }) => model))).toEqual(new Set(["only"]))
  await server.kill()
})

test.skipIf(!hasTmux)(
  "in the terminal, the model picker stays put after a first message that is a command",
  async () => {
    const provider = await scriptedProvider(debater())
    using screen = terminal([BINARIES[1]], { cwd: projectFor(provider), env: isolatedEnv() })
    await screen.sees(/Build\W+lead/)
    await screen.enter("/debate PostgreSQL or MySQL for a high-write log?")
    expect(await screen.sees(/moot replay/)).toMatch(/Use PostgreSQL: the verdict\..*Build\W+lead/s)
    expect(provider.calls.every(isSeat)).toBe(true)

    await screen.enter("And what next")
    await screen.sees(/The lead model answers/)
    expect(provider.calls.at(-1).tools).toContain("edit")
  },
)
