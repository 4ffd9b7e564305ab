import { describe, expect, test } from "bun:test"
import { join } from "node:path"
import { HOSTS } from "../support/hosts.ts"
import { configFor, isolatedEnv, projectFor } from "../support/opencode.ts"
import { scriptedProvider } from "../support/provider.ts"
import { realHost } from "../support/real-host.ts"
import { REPO, scratch, write } from "../support/scratch.ts"
import { moot } from "../support/shell.ts"

/** Runs `moot` with the scripted provider connected, and a second one with `hasTwo`. */
async function inShell(version, { config, files, hasTwo, env, picked }) {
  const provider = await scriptedProvider(() => "Advice.")
  const { scripted } = configFor(provider).provider
  const two = hasTwo && { enabled_providers: ["scripted", "other"], provider: { scripted, other: scripted } }
  const own = { ...isolatedEnv(version), ...env }
  if (picked) write(own.XDG_STATE_HOME, { "opencode/model.json": { recent: picked } })
  const { err, code } = await moot(
    projectFor(provider, { files, config: { ...two, ...config } }),
    ["advise", "Why?"],
    own,
  )
  return { err, code, models: provider.calls.map(({ model }) => model) }
}

const refusal = (pattern) => ({ err: expect.stringMatching(pattern), code: 2, models: [] })
const EMPTY = { HOUSE_API_KEY: "" }
const UNSET = { model: undefined }

describe.each(HOSTS)("OpenCode %d", (version) => {
  test.concurrent("a `model` whose key is empty is refused by name, in a shell and in the chat", async () => {
    const config = { model: "house/big" }
    expect(await inShell(version, { config, env: EMPTY })).toEqual(
      refusal(/house\/big is not connected.*HOUSE_API_KEY is empty/),
    )
    const s = await realHost(version, { config })
    // OpenCode 1 turns a slash command down itself.
    const said = await (version === 1 ? s.chat.say("@ricks Plan it") : s.chat.command("debate", "Which?"))
    expect([said, s.calls]).toEqual([expect.stringContaining("house/big is not connected"), []])
  })

  test.concurrent("with no model chosen, OpenCode's guess is refused if there is a choice", async () => {
    expect(await inShell(version, { config: UNSET, hasTwo: true })).toEqual(refusal(/No model is chosen/))
  })

  test.concurrent.each([
    ["is the shell's own folder", () => REPO],
    ["cannot be loaded", () => join(scratch(), "opencode-moot")],
  ])("the plugin's options hold in a shell when its entry %s", async (_, folder) => {
    const config = { plugin: [[folder(), { advisor: { model: "scripted/delta" } }]] }
    expect((await inShell(version, { config })).models).toEqual(["delta"])
  })
})

test.concurrent("OpenCode 1's shell takes the model that was picked last, and not the one before it", async () => {
  const [gone, beta] = [
    { providerID: "house", modelID: "big" },
    { providerID: "other", modelID: "beta" },
  ]
  expect((await inShell(1, { config: UNSET, hasTwo: true, picked: [beta, gone] })).models).toEqual(["beta"])
  expect(await inShell(1, { config: UNSET, hasTwo: true, picked: [gone, beta] })).toEqual(refusal(/No model is chosen/))
})

test.concurrent.each([
  ['{ "model": "scripted/beta", "share": }', /opencode\.json:1: not valid JSON/],
  ['{ "model": "{env:HOUSE_MODEL}", "snapshot": {env:SNAPSHOT} }', /HOUSE_MODEL\} is not connected/],
])("OpenCode 2 would skip the settings %s, so the run is refused", async (text, fault) => {
  const files = { ".opencode/opencode.json": text }
  expect(await inShell(2, { files, env: { SNAPSHOT: "false" } })).toEqual(refusal(fault))
})

test.concurrent.each([
  ['{ "model": "scripted/beta", "share": }', /cannot read .*opencode\.json\. Run `opencode`/],
  ['{ "model": 3 }', /cannot read .*opencode\.json\. Mend its model/],
])("OpenCode 1 loads no plugin with the settings %s, and the shell says so", async (text, fault) => {
  expect(await inShell(1, { files: { ".opencode/opencode.json": text } })).toEqual(refusal(fault))
})
