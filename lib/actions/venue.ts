import { loadSettings, settingsOrDefaults } from "../config/layers.ts"
import type { Feature, Settings } from "../config/schema.ts"
import type { CommonInput, Input } from "../log/inputs.ts"
import { historyBudget } from "../protocols/compact.ts"
import { FLOWS } from "../protocols/protocols.ts"
import { HISTORY_TOKENS } from "../rules/budget.ts"
import { pruned } from "../rules/conversation.ts"
import { redactor, secretsOfEnv } from "../rules/redact.ts"
import { Refusal } from "../rules/refusal.ts"
import type { Catalog, FileGuard, Host } from "../run/host.ts"
import { readAttachments, readInstructions } from "../workspace/attachments.ts"
import { guardFor } from "../workspace/sandbox.ts"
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
  seatGuard: FileGuard
  /** For files that a call names. */
  fileGuard: FileGuard
  redact(text: string): string
}

/** Every feature's seats are kept out of the lab's folder, but only the lab is stopped by a fault in its file. */
function labFolder(context: Context): string {
  return settingsOrDefaults(sourcesOf(context), "lab").lab.output_dir
}

export async function openVenue(context: Context, feature: Feature): Promise<Venue> {
  const host = context.host()
  const settings = loadSettings(sourcesOf(context), feature)
  if (settings.disable.includes(feature)) throw new Refusal(`"${feature}" is switched off by the setting \`disable\`.`)
  const catalog = await host.catalog()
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
    seatGuard: guardFor(context.project, catalog.readRules, [settings.lab.output_dir, labFolder(context)]),
    fileGuard: guardFor(context.project, context.caller === "tool" ? catalog.readRules : typedRules),
    redact: redactor([...catalog.secrets, ...secretsOfEnv(context.env)]),
  }
}

interface Brought extends Pick<CommonInput, "topic" | "seats" | "judge"> {
  context?: string | undefined
  files?: readonly string[] | undefined
}

/** The part of a run's input that every protocol freezes. Call it once the seats are taken. */
export function commonInput(
  venue: Venue,
  protocol: Input["protocol"],
  { topic, context = "", files = [], seats, judge }: Brought,
): CommonInput {
  const { settings, catalog } = venue
  const { project } = venue.context
  return {
    flow: FLOWS[protocol],
    topic: topic.trim(),
    context,
    files: readAttachments(project, venue.fileGuard, files),
    instructions:
      settings.seat_tools === "never" ? "" : readInstructions(project, venue.fileGuard, catalog.instructions),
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
  return pruned(await venue.host.history(), Math.min(most, historyBudget(input, input.judge)))
}
