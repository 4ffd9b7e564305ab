import { loadSettings, settingsOrDefaults } from "../config/layers.ts"
import type { Feature, Settings } from "../config/schema.ts"
import type { CommonInput, Input } from "../log/inputs.ts"
import { historyBudget } from "../protocols/compact.ts"
import { FLOWS } from "../protocols/protocols.ts"
import { HISTORY_TOKENS } from "../rules/budget.ts"
import { pruned } from "../rules/conversation.ts"
import { Refusal } from "../rules/refusal.ts"
import type { Catalog, Host } from "../run/host.ts"
import { readAttachments } from "../workspace/attachments.ts"
import { withoutClosedFiles } from "../workspace/chat-filter.ts"
import { Guard } from "../workspace/guard.ts"
import { type Change, readInstructions } from "../workspace/instructions.ts"
import { knownSecrets } from "../workspace/mask/known.ts"
import { Mask } from "../workspace/mask/mask.ts"
import { Reader } from "../workspace/reader.ts"
import { type Context, sourcesOf } from "./action.ts"
import { Roster } from "./roster.ts"

/** What a run needs from this machine, read afresh at each start, resume and fork. */
export interface Venue {
  context: Context
  host: Host
  settings: Settings
  catalog: Catalog
  roster: Roster
  /** For what seats reach by themselves. */
  seatGuard: Guard
  reader: Reader
  /** For files that a call names. */
  fileGuard: Guard
  mask: Mask
}

/** Every feature's seats are kept out of the lab's folder, but only the lab is stopped by a fault in its file. */
function labFolder(context: Context): string {
  return settingsOrDefaults(sourcesOf(context), "lab").lab.output_dir
}

export async function openVenue(context: Context, feature: Feature): Promise<Venue> {
  const host = context.host()
  const settings = loadSettings(sourcesOf(context), feature)
  if (settings.disable.includes(feature)) throw new Refusal(`"${feature}" is switched off by the setting \`disable\`.`)
  if (context.allowance?.isUsedUp) {
    throw new Refusal(
      "The runs for this message have reached the spending limit. Start no other; tell the user, who can go on.",
    )
  }
  const [catalog, secrets] = await Promise.all([host.catalog(), knownSecrets(context.project, context.env)])
  const mask = new Mask([...catalog.secrets, ...secrets])
  const seatGuard = new Guard(context.project, catalog.readRules, [settings.lab.output_dir, labFolder(context)])
  // A user who types a file's name has answered the question that an "ask" rule would put.
  const typedRules = catalog.readRules.map((rule) =>
    rule.effect === "ask" ? { ...rule, effect: "allow" as const } : rule,
  )
  return {
    context,
    host,
    settings,
    catalog,
    roster: new Roster(catalog, settings),
    seatGuard,
    reader: new Reader(seatGuard, mask, catalog.searchRules),
    fileGuard: new Guard(context.project, context.caller === "tool" ? catalog.readRules : typedRules),
    mask,
  }
}

interface Brought extends Pick<CommonInput, "topic" | "seats" | "judge"> {
  context?: string | undefined
  /** Files that the call names. */
  files?: readonly string[] | undefined
  /** Files that the user's settings name. */
  presetFiles?: readonly string[] | undefined
  change?: Change
}

/** The part of a run's input that every protocol freezes. Call it once the seats are taken. */
export async function commonInput(
  venue: Venue,
  protocol: Input["protocol"],
  { topic, context = "", files = [], presetFiles = [], seats, judge, change }: Brought,
): Promise<CommonInput> {
  const { settings, catalog } = venue
  const [closed] = venue.context.caller === "tool" ? await venue.fileGuard.closed(files) : []
  if (closed) throw new Refusal(`Cannot attach ${closed[0]}: ${closed[1]}.`)
  return {
    flow: FLOWS[protocol],
    topic: topic.trim(),
    context,
    files: readAttachments(venue.fileGuard, [...presetFiles, ...files]),
    instructions:
      settings.seat_tools === "never" ? "" : await readInstructions(venue.fileGuard, catalog.instructions, change),
    seats,
    judge,
    tools: settings.seat_tools,
    budget: settings.context_budget.input_tokens ?? HISTORY_TOKENS[settings.context_budget.profile],
    notices: [...venue.roster.notices],
    notes: [],
  }
}

/** The chat so far, pruned to what the judge's seat can hold beside the materials. */
export async function conversationFor(venue: Venue, input: CommonInput, most = input.budget): Promise<string> {
  const tokens = Math.min(most, historyBudget(input, input.judge))
  const history = await withoutClosedFiles(await venue.host.history(), venue.seatGuard)
  return pruned(history, tokens, (text) => venue.mask.apply(text))
}
