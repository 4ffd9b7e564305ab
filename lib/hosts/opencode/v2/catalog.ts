import * as v from "valibot"
import { isLocalServer } from "../../../base/providers.ts"
import type { Catalog, ModelInfo } from "../../../engine/index.ts"
import type { Model } from "../../../log/input.ts"
import { describeLimits, findEmptyKeys, secretsIn } from "../models.ts"
import { rulesOfLead } from "../permissions.ts"
import type { PluginParts } from "../plugin-parts.ts"
import {
  Agents,
  DefaultModel,
  Login,
  type ModelEditor,
  type ModelRef,
  Models,
  type PluginContext,
  readSession,
} from "./context.ts"
import { findDroppedModel } from "./dropped-settings.ts"

/** What the plugin's hosts, one for each call, have in common. */
export interface Instance {
  ctx: PluginContext
  plugin: PluginParts
  /** Seats are quick enough in the chat's own folder, unless the repository is large. */
  usesSeatsFolder(): Promise<boolean>
  configuredModel(): ModelRef | undefined
}

/** OpenCode's own agents. Their prompts describe tools that seats do not have. */
const NATIVE = new Set(["build", "plan", "general", "explore", "compaction", "title", "summary"])

/** What OpenCode 2 reports for a model whose limits nobody has given. */
const DEFAULT_LIMIT = { context: 200_000, output: 32_000 }
const NO_LIMIT = { context: 0, output: 0 }

function modelOf({ providerID, id, variant }: ModelRef): Model {
  return { id: `${providerID}/${id}`, variant: variant && variant !== "default" ? variant : null }
}

export function toModelInfos({ data }: v.InferOutput<typeof Models>, hasChatGptLogin = false): ModelInfo[] {
  return data.map(({ providerID, id, limit, cost, variants, capabilities }) => {
    const isUnset = Bun.deepEquals(limit, DEFAULT_LIMIT) && isLocalServer(providerID)
    return {
      ...describeLimits(providerID, isUnset ? NO_LIMIT : limit, cost[0], hasChatGptLogin),
      id: `${providerID}/${id}`,
      variants: variants.map((variant) => variant.id),
      seesImages: capabilities.input.includes("image"),
      usesTools: capabilities.tools,
      refusesTemperature: capabilities.temperature === false,
    }
  })
}

/**
 * Gives a reader of the `model` in the user's settings. OpenCode's own default hides it, by moving on to any other model
 * if that one is not connected. The settings are applied after this plugin's turn, so the editor is asked later.
 */
export async function watchConfiguredModel(ctx: PluginContext): Promise<Instance["configuredModel"]> {
  let editor: ModelEditor | undefined
  await ctx.model.transform((latest) => {
    editor = latest
  })
  return () => {
    const model = editor?.default.get()
    return model && { providerID: model.providerID, id: model.modelID }
  }
}

export async function readCatalog(
  { ctx, plugin, configuredModel }: Instance,
  sessionID: string | null,
): Promise<Catalog> {
  const [session, models, preferred, agents, providers, openAi] = await Promise.all([
    sessionID ? readSession(ctx, sessionID) : null,
    ctx.model.list().then(v.parser(Models)),
    ctx.model.default().then(v.parser(DefaultModel)),
    ctx.agent.list().then(v.parser(Agents)),
    ctx.provider.list(),
    ctx.integration.connection.active("openai"),
  ])
  // OpenCode lists the default agent first.
  const lead = agents.data.find(({ id, mode, hidden }) =>
    session?.agent ? id === session.agent : mode !== "subagent" && !hidden,
  )
  const rules = lead?.permissions.map(({ action, resource, effect }) => ({ tool: action, pattern: resource, effect }))
  const dropped = !session?.model && findDroppedModel(ctx.location.directory)
  const chosen = session?.model ?? lead?.model ?? configuredModel()
  const chatModel = chosen ?? preferred.data
  return {
    version: ctx.app.version,
    chatModel: dropped && !lead?.model ? { id: dropped, variant: null } : chatModel ? modelOf(chatModel) : null,
    isChatModelGuessed: !chosen && !dropped,
    emptyKeys: findEmptyKeys(),
    models: toModelInfos(models, v.is(Login, openAi)),
    agents: agents.data
      .filter(({ id, hidden }) => !(NATIVE.has(id) && hidden) && !plugin.isOwnAgent(id))
      .map(({ id, system, model, request }) => ({
        name: id,
        prompt: NATIVE.has(id) ? "" : system,
        model: model ? modelOf(model) : null,
        temperature: request.body.temperature ?? null,
      })),
    ...rulesOfLead(rules),
    instructions: [],
    secrets: secretsIn([providers, models.data]),
  }
}
