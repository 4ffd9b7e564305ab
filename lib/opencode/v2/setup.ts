import * as v from "valibot"
import { inert } from "../../views/text.ts"
import type { SeatTurn } from "../seat.ts"
import { takeShellJob } from "../shell-job.ts"
import { SEAT_AGENT, Surface } from "../surface.ts"
import { jsonSchemaOf } from "../tool-schema.ts"
import { type PluginContext, Session } from "./context.ts"
import { hostFor } from "./host.ts"
import { hookSeats } from "./seat-hooks.ts"

export async function setup(ctx: PluginContext): Promise<() => Promise<void>> {
  const surface = new Surface(ctx.location.directory, ctx.options)
  const seats = new Map<string, SeatTurn>()
  const unloading = new AbortController()

  /** The terminal prints `description`; `text` reaches the lead model with the next prompt. No model is called. */
  const post = (sessionID: string, text: string, description = text): Promise<unknown> =>
    ctx.session.synthetic({ sessionID, text, description: inert(description), resume: false })

  await hookSeats(ctx, seats, unloading.signal)

  await ctx.agent.transform((agents) => {
    agents.update(SEAT_AGENT, (agent) => Object.assign(agent, { mode: "primary", hidden: true, system: "moot" }))
  })

  await ctx.tool.transform((tools) => {
    for (const tool of surface.tools) {
      tools.add({
        name: tool.name,
        description: tool.description,
        input: jsonSchemaOf(tool),
        options: { codemode: false },
        execute: async (input, { sessionID, signal }) => ({
          content: await surface.runTool(tool, input, hostFor(ctx, seats, sessionID), signal),
        }),
      })
    }
  })

  async function runLine(sessionID: string, typed: string, line: string): Promise<void> {
    // A command here leaves no trace in the chat, and Escape does not reach it.
    const onStart = (run: string): void =>
      void post(sessionID, typed, `${typed}\nRun ${run} has started. \`/moot stop\` pauses it.`).catch(() => {})
    await post(sessionID, await surface.runCommand(line, hostFor(ctx, seats, sessionID), unloading.signal, onStart))
  }

  await ctx.command.transform((commands) => {
    for (const { name, description, verb } of surface.commands) {
      commands.add({
        name,
        description,
        execute: ({ sessionID, prompt }) =>
          runLine(sessionID, `/${name} ${prompt.text}`.trim(), `${verb} ${prompt.text}`),
      })
    }
  })

  await ctx.session.hook("prompt", async ({ sessionID, prompt }) => {
    const line = seats.has(sessionID) ? null : surface.lineOf(prompt.text)
    // In a child session the message was written by a model, not by the user.
    if (!line || v.parse(Session, await ctx.session.get({ sessionID })).parentID) return
    await runLine(sessionID, prompt.text, line)
    // A message always goes on to the lead model. All that can be done is to keep its reply short.
    prompt.text += "\n\n(Done: the result is above. Reply in one sentence, and call no tool.)"
  })

  await ctx.session.hook("context", ({ sessionID, system }) => {
    if (!seats.has(sessionID)) system.push(...surface.hints.map((text) => ({ type: "text", text })))
  })

  takeShellJob(surface, async () => {
    // The user's providers are plugins too, and the list stays empty until the last one has loaded.
    while ((await ctx.plugin.list()).data.length === 0) await Bun.sleep(10)
    return hostFor(ctx, seats, null)
  })
  return async () => {
    await surface.close()
    unloading.abort()
  }
}
