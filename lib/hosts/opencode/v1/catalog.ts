import { join } from "node:path"
import * as v from "valibot"
import type { Catalog, ModelInfo } from "../../../engine/index.ts"
import type { Model } from "../../../log/input.ts"
import { describeLimits, findEmptyKeys, secretsIn } from "../models.ts"
import { rulesOfLead } from "../permissions.ts"
import type { PluginParts } from "../plugin-parts.ts"
import { Agents, type Api, Message, ModelRef, Providers, Session } from "./api.ts"
import { RELAY } from "./relay.ts"
import type { SeatsInstance } from "./seats-instance.ts"

/** What the plugin's hosts, one for each call, have in common. */
export interface Instance {
  api: Api
  plugin: PluginParts
  seatsInstance: SeatsInstance
  instructions: string[]
}

/** Who is asking: known from the hook for a command, and from the calling message for a tool. A shell has neither. */
export interface Caller {
  session: string | null
  agent?: string | undefined
  model?: ModelRef | undefined
  message?: string
}

/** What stands in a provider's key when the user has logged in. */
const LOGIN_KEY = "opencode-oauth-dummy-key"

function modelOf({ providerID, modelID, variant }: ModelRef): Model {
  return { id: `${providerID}/${modelID}`, variant: variant ?? null }
}

/** The model that OpenCode would default to if the relay were not among its providers. */
export async function realDefault(api: Api): Promise<ModelRef | undefined> {
  const listed = await api.lasting(Providers, "/config/providers")
  const provider = listed.providers.find(({ id }) => id !== RELAY.providerID)
  const modelID = provider && listed.default[provider.id]
  return modelID ? { providerID: provider.id, modelID } : undefined
}

/** OpenCode tells its default agent and model only by giving them to a message. */
async function defaults(api: Api, parentID: string | undefined): Promise<Message["info"]> {
  const { id } = await api.call(Session, "POST", "/session", { title: "moot", parentID })
  try {
    const body = { noReply: true, parts: [{ type: "text", text: "moot" }] }
    return (await api.call(Message, "POST", `/session/${id}/message`, body)).info
  } finally {
    await api.send("DELETE", `/session/${id}`)
  }
}

async function identify(api: Api, caller: Caller): Promise<Caller> {
  if (caller.model) return caller
  const info = caller.message
    ? (await api.call(Message, "GET", `/session/${caller.session}/message/${caller.message}`)).info
    : await defaults(api, caller.session ?? undefined)
  return { ...caller, agent: info.agent, model: info.role === "user" ? info.model : info }
}

/** Whether a shell's default is the `model` in the settings, or of the provider that the user picked last. */
async function isDefaultChosen(api: Api, providerID: string | undefined): Promise<boolean> {
  if ((await api.lasting(v.object({ model: v.nullish(v.string()) }), "/config")).model) return true
  const { state } = await api.lasting(v.object({ state: v.string() }), "/path")
  const file = Bun.file(join(state, "model.json"))
  const picks = await file.json().catch(() => null)
  return v.is(v.object({ recent: v.array(ModelRef) }), picks) && picks.recent[0]?.providerID === providerID
}

export function toModelInfos(providers: Readonly<v.InferOutput<typeof Providers>["providers"]>): ModelInfo[] {
  return providers
    .filter(({ id }) => id !== RELAY.providerID)
    .flatMap(({ id, models, options }) =>
      Object.entries(models).map(([name, { cost, limit, variants, capabilities }]) => ({
        ...describeLimits(id, limit, cost, options?.apiKey === LOGIN_KEY),
        id: `${id}/${name}`,
        variants: Object.keys(variants ?? {}),
        seesImages: capabilities.input.image,
        usesTools: capabilities.toolcall,
      })),
    )
}

export async function readCatalog({ api, instructions, plugin }: Instance, given: Caller): Promise<Catalog> {
  const [caller, { providers }, agents, { version }] = await Promise.all([
    identify(api, given),
    api.lasting(Providers, "/config/providers"),
    api.lasting(Agents, "/agent"),
    api.lasting(v.object({ version: v.string() }), "/global/health"),
  ])
  const isRelay = caller.model?.providerID === RELAY.providerID
  const chatModel = isRelay ? await realDefault(api) : caller.model
  const lead = agents.find(({ name }) => name === caller.agent)
  const rules = lead?.permission.map(({ permission, pattern, action }) => ({
    tool: permission,
    pattern,
    effect: action,
  }))
  const isChosen = given.session || lead?.model || (await isDefaultChosen(api, chatModel?.providerID))
  return {
    version,
    chatModel: chatModel ? modelOf(chatModel) : null,
    isChatModelGuessed: isRelay || !isChosen,
    emptyKeys: findEmptyKeys(),
    models: toModelInfos(providers),
    agents: agents
      .filter(({ name, native, hidden }) => !(native && hidden) && !plugin.isOwnAgent(name))
      .map(({ name, native, prompt, temperature, model, variant }) => ({
        name,
        // OpenCode's own prompts describe tools that seats do not have.
        prompt: native ? "" : (prompt ?? ""),
        temperature: temperature ?? null,
        model: model ? modelOf({ ...model, variant }) : null,
      })),
    ...rulesOfLead(rules),
    instructions,
    secrets: secretsIn(providers),
  }
}
