import { LIMITS } from "../../base/limits.ts"
import { distinct, stemsOf } from "../../base/names.ts"
import { didYouMean } from "../../base/nearest.ts"
import { isZenFree, providerOf } from "../../base/providers.ts"
import { Refusal, unknownChoice } from "../../base/refusal.ts"
import { entryOf, type ModelEntry, type Settings } from "../../config/schema.ts"
import type { Model, Seat } from "../../log/input.ts"
import type { AgentInfo, Catalog, ModelInfo } from "../turns/host.ts"
import { selected } from "./selector.ts"

/** A model with its fallbacks, all connected. */
export type ModelChain = Pick<Seat, "models" | "window">

/** Matches the models that settings and calls name with those that the user has connected. */
export class Roster {
  /** Every departure from what was configured, for the result to report. */
  readonly notices = new Set<string>()

  readonly #stems = new Map<ModelChain, string>()
  #firstSeat: ModelChain | undefined

  constructor(
    private readonly catalog: Catalog,
    private readonly settings: Settings,
  ) {}

  /** A model from the settings gives way to its fallbacks, or is left out, where it is not connected. */
  fromEntry(given: ModelEntry): ModelChain | null {
    const { model, variant, fallback = [] } = entryOf(given)
    const [first, ...rest] = [model, ...fallback].flatMap((id) => this.#info(id) ?? [])
    const hasProvider = this.catalog.models.some(({ id }) => providerOf(id) === providerOf(model))
    // With a secret gone missing, the other providers must not quietly take its seats.
    if (!first && !hasProvider && this.#emptyKeys()) throw this.#notConnected(model, "a model of your settings")
    if (first?.id !== model) {
      const instead = first ? `${first.id} took its place` : "it was left out"
      const others = this.#connected(model).filter((id) => id !== first?.id)
      this.notices.add(`${model} is not connected, so ${instead}.${didYouMean(model, others)}${this.#emptyKeys()}`)
    }
    if (!first) return null
    const own = this.#model(first, first.id === model ? variant : undefined)
    const fallbacks = rest.map((info) => this.#model(info, undefined))
    return { models: [own, ...fallbacks], window: Math.min(first.window, ...rest.map((info) => info.window)) }
  }

  /** A model from a call: a connected one by its full name, or a configured one by a selector. `#variant` may follow. */
  named(name: string): ModelChain {
    const [selector = "", variant] = this.#info(name) ? [name] : name.trim().split("#")
    const entries = this.settings.models.map(entryOf)
    const ids = entries.map(({ model }) => model)
    const index = selected(selector, ids)
    const entry = entries[index ?? -1] ?? { model: selector }
    const chain = this.#info(entry.model) && this.fromEntry({ ...entry, ...(variant ? { variant } : {}) })
    if (!chain) throw unknownChoice("model", entry.model, this.#connected(entry.model))
    const stem = stemsOf(ids)[index ?? -1]
    if (stem) this.#stems.set(chain, stem)
    return chain
  }

  /** The name of a chain's files: that of its place in the settings, which tells one model's two entries apart. */
  stemOf(chain: ModelChain): string {
    return this.#stems.get(chain) ?? stemsOf([chain.models[0].id])[0] ?? ""
  }

  /** The models that take the seats, in order: those of the call, or of the settings, or the chat's own. */
  seats(
    names: readonly string[] = [],
    entries: readonly ModelEntry[] = this.settings.models,
    key = "models",
  ): ModelChain[] {
    if (names.length + entries.length === 0) return [this.chat()]
    const chains = names.length ? names.map((name) => this.named(name)) : this.#atLeastOne(entries, key)
    this.#firstSeat ??= chains[0]
    return chains
  }

  judge(entry: ModelEntry | null = this.settings.judge, key = "judge"): ModelChain {
    return entry ? this.#atLeastOne([entry], key)[0] : this.chat()
  }

  get hasJudge(): boolean {
    return this.settings.judge !== null
  }

  /** Null for an agent that names no model. */
  ofAgent({ name, model }: AgentInfo): ModelChain | null {
    if (!model) return null
    if (!this.#info(model.id)) throw this.#notConnected(model.id, `the model of your agent ${name}`)
    return this.fromEntry({ model: model.id, ...(model.variant ? { variant: model.variant } : {}) })
  }

  /** The chat's model. Where the host could only guess at one, a model that the user chose stands in. */
  chat(): ModelChain {
    const { chatModel } = this.catalog
    if (!chatModel || this.#isDoubtfulGuess()) {
      const chosen = this.#firstSeat ?? (this.settings.models.length ? this.seats()[0] : undefined)
      if (chosen) return chosen
      const found = chatModel
        ? `No model is chosen, and OpenCode would take ${chatModel.id}.`
        : "OpenCode has no model to use."
      throw new Refusal(
        `${found}${this.#emptyKeys()} Connect a provider, and set \`model\` in opencode.json, or \`models\` and \`judge\` in moot.json.`,
      )
    }
    const info = this.#info(chatModel.id)
    if (!info) throw this.#notConnected(chatModel.id, "the model that OpenCode is set to use")
    const variant = info.variants.find((offered) => offered === chatModel.variant)
    return { models: [this.#model(info, variant)], window: info.window }
  }

  /** A guess stands only if it is of the one provider that the user has connected, and no key has gone missing. */
  #isDoubtfulGuess(): boolean {
    const { isChatModelGuessed, chatModel, models, emptyKeys = [] } = this.catalog
    if (!isChatModelGuessed) return false
    const own = models.filter((model) => !isZenFree(model)).map(({ id }) => id)
    return emptyKeys.length > 0 || !own.includes(chatModel?.id ?? "") || new Set(own.map(providerOf)).size > 1
  }

  #emptyKeys(): string {
    return (this.catalog.emptyKeys ?? []).map((name) => ` ${name} is empty.`).join("")
  }

  #notConnected(id: string, role: string): Refusal {
    const hints = didYouMean(id, this.#connected(id)) + this.#emptyKeys()
    return new Refusal(
      `${id} is not connected, and it is ${role}.${hints} Connect its provider, or name another model.`,
    )
  }

  #atLeastOne(entries: readonly ModelEntry[], key: string): [ModelChain, ...ModelChain[]] {
    const [first, ...rest] = entries.flatMap((entry) => this.fromEntry(entry) ?? [])
    if (first) return [first, ...rest]
    const wanted = entryOf(entries[0] ?? "").model
    const { message } = unknownChoice("model", wanted, this.#connected(wanted))
    throw new Refusal(`No model in the setting \`${key}\` is connected. ${message}`)
  }

  #info(id: string): ModelInfo | undefined {
    return this.catalog.models.find((model) => model.id === id)
  }

  /** The same provider's models come first, since a long list is cut. */
  #connected(near: string): string[] {
    const ids = this.catalog.models.map(({ id }) => id)
    const provider = `${near.split("/")[0]}/`
    return [...new Set([...ids.filter((id) => id.startsWith(provider)), ...ids])]
  }

  /** OpenCode ignores a variant that a model lacks, so the check is ours. Undefined takes the default, where offered. */
  #model({ id, variants }: ModelInfo, variant: string | null | undefined): Model {
    if (variant === undefined)
      return { id, variant: variants.find((offered) => offered === this.settings.default_variant) ?? null }
    if (variant !== null && !variants.includes(variant)) throw unknownChoice(`variant of ${id}`, variant, variants)
    return { id, variant }
  }
}

/** Another person's file must not choose where this user's money and text go. Null if its model is none of the user's. */
export function onOwnModels(roster: Roster, seat: Seat): Seat | null {
  const own = [...roster.seats(), roster.judge()].find(({ models }) => models[0].id === seat.models[0].id)
  return own ? { ...seat, ...own } : null
}

export function plainSeat(name: string, chain: ModelChain): Seat {
  return { name, brief: "", temperature: null, ...chain }
}

/** Seats that are named after their models' files. One model, unless the call asks for just that, takes two. */
export function seatsByStem(
  roster: Roster,
  names: readonly string[] | undefined,
  own?: { entries: readonly ModelEntry[]; key: string },
): Seat[] {
  const found = roster.seats(names, own?.entries, own?.key)
  const chains = found.length === 1 && !names ? [...found, ...found] : found
  if (chains.length > LIMITS.seats)
    throw new Refusal(
      `A run takes at most ${LIMITS.seats} models, and ${chains.length} are configured. Pick some with --models.`,
    )
  const stems = distinct(chains.map((chain) => roster.stemOf(chain)))
  return chains.map((chain, index) => plainSeat(stems[index] ?? "", chain))
}
