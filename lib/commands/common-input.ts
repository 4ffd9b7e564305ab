import { Refusal } from "../base/refusal.ts"
import { HISTORY_TOKENS } from "../base/tokens.ts"
import { fileToEdit, globalFolder } from "../config/layers.ts"
import { type Protocol, plainSeat, type RunEnvironment } from "../engine/index.ts"
import { Attachments } from "../inputs/attachments.ts"
import { type ReviewedChange, readInstructions } from "../inputs/instructions.ts"
import { mapProject } from "../inputs/project-map.ts"
import { mentionsIn, STANDARD_INPUT, type WantedPath, wantedPath } from "../inputs/wanted.ts"
import type { CommonInput, Seat } from "../log/input.ts"
import { chatFor } from "./chat-input.ts"

/* Gathers what every protocol freezes at a run's start: the question, and all that the user brought with it. */

export interface Materials extends Pick<CommonInput, "topic" | "seats" | "judge" | "standby" | "tree"> {
  context?: string | undefined
  /** Files that the call names. */
  files?: readonly string[] | undefined
  /** Files that the user's settings name. */
  presetFiles?: readonly string[] | undefined
  change?: ReviewedChange
  web?: boolean | undefined
  /** Seats may run code. A verb that offers that passes its flag, or else the setting. */
  prove?: boolean | undefined
  /** The caller adds the project's map itself, if it turns out to need one. */
  withoutMap?: boolean
  /** For a run that must not be swayed by what the chat's earlier runs concluded, or that gets that in another way. */
  withoutConclusions?: boolean
}

async function attachmentsFor(
  { context, fileGuard, roster, mask }: RunEnvironment,
  { topic, files = [], presetFiles = [] }: Materials,
): Promise<Attachments> {
  const { caller, attached = [], project } = context
  const isPiped = attached.some((wanted) => "name" in wanted && wanted.name === STANDARD_INPUT.name)
  if (files.includes(STANDARD_INPUT.flag) && !isPiped)
    throw new Refusal(`--file - takes what is piped into \`moot\` in a shell, and nothing was.`)
  const pathsOf = (typed: readonly string[]): WantedPath[] =>
    typed.filter((path) => path !== STANDARD_INPUT.flag).map((path) => wantedPath(path, project.directory))
  const named = pathsOf(files)
  const [closed] = caller === "tool" ? await fileGuard.closed(named.map(({ path }) => path)) : []
  if (closed) throw new Refusal(`Cannot attach ${closed[0]}: ${closed[1]}.`)

  // Only the user's own words can attach a file by mentioning it.
  const { found, missing } = mentionsIn(caller === "tool" ? "" : topic, project.directory)
  for (const path of missing) roster.notices.add(`@${path} is no file of this project, so it was not attached.`)
  const byHost = new Set(attached.flatMap((wanted) => ("path" in wanted ? [fileGuard.placeOf(wanted.path)] : [])))
  const mentioned = found.filter(({ path, from }) => from || !byHost.has(fileGuard.placeOf(path)))

  const attachments = new Attachments(fileGuard, mask)
  for (const wanted of [...pathsOf(presetFiles), ...named, ...attached, ...mentioned]) await attachments.add(wanted)
  return attachments
}

/** An agent named `researcher` lends its model. */
function seatResearcher({ catalog, roster }: RunEnvironment): Seat {
  if (!catalog.webRules.some(({ effect }) => effect === "allow"))
    throw new Refusal("--web needs webfetch or websearch, and your OpenCode rules allow neither without asking.")
  const agent = catalog.agents.find(({ name }) => name === "researcher")
  const chain = (agent && roster.ofAgent(agent)) ?? roster.judge()
  const [{ id }] = chain.models
  if (catalog.models.some((model) => model.id === id && !model.usesTools))
    throw new Refusal(`--web needs a model that has tools, and ${id} has none. Set another as the judge.`)
  return plainSeat("web-researcher", chain)
}

export function checkProving({ settings, context, roster }: RunEnvironment): void {
  if (settings.seat_tools === "never")
    throw new Refusal(
      'Seats cannot run code while `seat_tools` is "never". `solve`, --prove and the setting `prove` need another value.',
    )
  if (!Bun.deepEquals(settings.sandbox.paths, context.settings.loadGlobal().sandbox.paths))
    roster.notices.add(
      `This project's sandbox.paths was not used. It counts only in ${fileToEdit([globalFolder(context.env)])}.`,
    )
}

function refuseUnseenImages({ catalog }: RunEnvironment, input: CommonInput): void {
  const models = [...input.seats, input.judge].map(({ models: [{ id }] }) => id)
  if (!input.images?.length || catalog.models.some(({ id, seesImages }) => seesImages && models.includes(id))) return
  throw new Refusal(
    `None of the seated models takes images (${[...new Set(models)].join(", ")}). Seat one that does, or leave the image out.`,
  )
}

export async function mapOfProject(
  { settings, workspaces }: RunEnvironment,
  tree: string | undefined,
): Promise<string> {
  return settings.seat_tools === "never" ? "" : mapProject(await workspaces.open(tree))
}

/** Call it once the seats are taken. */
export async function commonInput(
  environment: RunEnvironment,
  protocol: Pick<Protocol, "name" | "flow">,
  given: Materials,
): Promise<CommonInput> {
  const { settings, catalog, fileGuard, roster } = environment
  const reads = settings.seat_tools !== "never"
  if (given.prove) checkProving(environment)
  const researcher = given.web ? seatResearcher(environment) : undefined
  const [{ files, images, notices }, instructions, map] = await Promise.all([
    attachmentsFor(environment, given),
    reads ? readInstructions(fileGuard, catalog.instructions, given.change) : "",
    given.withoutMap ? "" : mapOfProject(environment, given.tree),
  ])
  const input: CommonInput = {
    protocol: protocol.name,
    flow: protocol.flow,
    topic: given.topic.trim(),
    context: given.context ?? "",
    files,
    images,
    instructions,
    map,
    tree: given.tree,
    seats: given.seats,
    standby: given.standby,
    judge: given.judge,
    researcher,
    tools: settings.seat_tools,
    prove: given.prove || undefined,
    budget: settings.context_budget.input_tokens ?? HISTORY_TOKENS[settings.context_budget.profile],
    notices: [...roster.notices, ...notices],
    notes: [],
  }
  refuseUnseenImages(environment, input)
  return { ...input, chat: await chatFor(environment, input, !given.withoutConclusions) }
}
