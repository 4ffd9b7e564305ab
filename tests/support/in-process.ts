import { projectAt } from "../../lib/base/project.ts"
import { contextFor } from "../../lib/commands/context.ts"
import { runLine } from "../../lib/commands/dispatch.ts"
import { toolsOf } from "../../lib/commands/tools.ts"
import { registry } from "../../lib/features/index.ts"
import { summaryJson } from "../../lib/render/json.ts"
import { readRun } from "./real-host.ts"
import { scratch } from "./scratch.ts"
import { debater } from "./scripts.ts"

const model = (name, more = {}) => ({
  id: `scripted/${name}`,
  variants: [],
  window: 190_000,
  output: 8000,
  price: { input: 1, output: 2 },
  usesTools: true,
  seesImages: name !== "beta",
  ...more,
})

export const failing = (kind = "provider_error") => ({ failure: { kind, message: `scripted ${kind}` } })

/**
 * The commands, the engine and the log in this process, with a script in the model's place at the Host port.
 * The call that finds a debate's sides has a script and a list of its own.
 * It serves the tests that need hundreds of runs. What depends on OpenCode is tested in `e2e`.
 */
export function inProcess({
  script = debater(),
  sides = () => "NONE",
  settings,
  files = {},
  catalog = {},
  root = scratch(files),
  env = {},
} = {}) {
  const self = { root, script, sides, settings, calls: [], sideCalls: [], history: [], stop: new AbortController() }
  const inputs = new Map()
  const host = {
    name: "scripted",
    chat: "chat",
    catalog: async () => ({
      version: "0",
      chatModel: { id: "scripted/lead", variant: null },
      models: [
        ...["lead", "beta", "gamma", "delta"].map((name) => model(name)),
        model("alpha", { variants: ["high", "low"] }),
        model("small", { window: 4000 }),
      ],
      agents: [],
      readRules: [],
      searchRules: { grep: [], glob: [] },
      webRules: [{ tool: "webfetch", pattern: "*", effect: "allow" }],
      instructions: [],
      secrets: [],
      ...catalog,
    }),
    history: async () => self.history,
    remove: async () => {},
    async ask(
      _sessionKey,
      { turn, model, system, prompt, tools, images, signal, temperature, onBegin, maxOutput, cache },
    ) {
      if (!inputs.has(turn.run)) inputs.set(turn.run, readRun(root, turn.run).input)
      const find = (name) => tools.find((tool) => tool.name === name)
      const call = {
        model: model.id.split("/")[1],
        variant: model.variant,
        system,
        prompt,
        ...turn,
        input: inputs.get(turn.run),
        reader: tools[0]?.call ? { call: (name, input) => find(name).call(input) } : null,
        web: tools[0]?.record ? { record: (name, ...call) => find(name).record(...call) } : null,
        images,
        cache,
        maxOutput: maxOutput(),
        temperature,
        onBegin,
      }
      const [calls, answer] = call.phase === "sides" ? [self.sideCalls, self.sides] : [self.calls, self.script]
      calls.push(call)
      const cancelled = new Promise((done) => signal.addEventListener("abort", () => done(failing("cancelled"))))
      const given = await Promise.race([answer(call), cancelled])
      const reply = typeof given === "string" ? { text: given } : given
      const { usage = { input: 100, cached: 0, output: 10, cost: 0.01, priced: true }, ...rest } = reply
      return { text: "", requests: [usage], ...rest }
    },
  }
  const context = (caller = "shell") =>
    contextFor({ project: projectAt(root), options: self.settings, env: { HOME: root, ...env } }, registry, {
      caller,
      signal: self.stop.signal,
      host: () => host,
    })
  const tools = toolsOf(registry.features)
  return Object.assign(self, {
    host,
    context,
    tool: (name, input) => tools.find((tool) => tool.name === name).run(input, context("tool")),
    moot: (line) => runLine(line, context()),
    /** A line as it is typed in a chat. */
    typed: (line, attached) => runLine(line, { ...context("chat"), attached }),
    json: async (line) => (await runLine(line, context())).json(),
    run: (name) => readRun(root, name),
    summary: (name) => summaryJson(readRun(root, name)),
  })
}
