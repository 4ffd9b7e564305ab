import * as v from "valibot"
import { LIMITS } from "../../base/limits.ts"
import { list, text, whole } from "../../base/schema.ts"
import { Label, NAMES_RUN, runArgument, Topic, verboseArgument } from "../../commands/arguments.ts"
import type { Choice } from "../../commands/command.ts"
import { inShell } from "../../commands/context.ts"
import { type CallOf, defineCommand, flag, oneWord, restOfLine } from "../../commands/define.ts"
import type { Feature } from "../../commands/registry.ts"

const NamedRun = oneWord(Label, "A run's id, a unique prefix of it, or last", NAMES_RUN)
const SeatChange = v.pipe(v.string(), v.regex(/^[^=]+=.+$/, "expected name=provider/model"))

const FORMATS: Choice[] = [
  ["md", "The result and every turn, as markdown"],
  ["html", "The same as one page, with charts and a replay"],
  ["adr", "An architecture decision record"],
  ["json", "The result, the input and the turns"],
  ["jsonl", "Every event, for moot import"],
  ["sarif", "A review's findings, for code scanning"],
  ["github", "A review's findings, as workflow annotations"],
]

const args = {
  list: {
    limit: flag(v.optional(whole(1, 100_000), 20), "How many runs to list"),
    kind: flag(v.optional(Label), "Only runs of this kind, such as debate, plan, solve or review"),
    since: flag(v.optional(Label), "Only runs since a date such as 2027-01-31, or within a span such as 12h, 3d or 2w"),
  },
  show: { run: runArgument, verbose: verboseArgument },
  replay: {
    run: runArgument,
    speed: flag(
      v.optional(v.pipe(v.number(), v.finite(), v.gtValue(0, "expected a number above 0, such as 1 or 10"))),
      "Play it in time, this many times as fast",
    ),
    until: flag(v.optional(whole(1, 1e9)), "Stop at this event's number"),
  },
  export: {
    run: runArgument,
    format: flag(v.optional(Label), "By default the extension of --out decides, and otherwise it is md", {
      choices: () => FORMATS,
    }),
    out: flag(v.optional(text(4096)), "The file to write, in place of standard output"),
  },
  import: { file: oneWord(text(4096), "A jsonl export") },
  resume: { run: runArgument },
  fork: {
    run: runArgument,
    at: flag(v.optional(Label), "The first round or turn to ask anew"),
    rounds: flag(v.optional(whole(1, LIMITS.reviewRounds)), "The new limit on rounds"),
    seats: flag(
      v.optional(list(SeatChange, LIMITS.seats + 1), []),
      "Another model for a seat, as name=model. May be repeated",
      { flag: "seat" },
    ),
    note: flag(v.optional(Topic), "A fact for every seat to take in"),
  },
  stop: { run: oneWord(v.optional(Label), "The run; by default the one that is going", NAMES_RUN) },
  search: {
    query: restOfLine(text(1000), "Words, or a phrase in quotes"),
    limit: flag(v.optional(whole(1, 100), 10), "How many runs to show"),
  },
  // A bare `forget` would delete whichever run happened to be last.
  forget: { run: NamedRun },
}
export type HistoryCall<Verb extends keyof typeof args> = CallOf<(typeof args)[Verb]>

export const feature: Feature = {
  afterRun: async (runs, state) => (await import("../../commands/run-index.ts")).indexRun(runs, state),
  commands: [
    defineCommand({
      verb: "list",
      action: "list",
      mcp: { name: "list_runs", description: "List this project's multi-model runs, newest first." },
      summary: "List runs, newest first",
      example: "--limit 5",
      args: args.list,
      load: async () => (await import("./browse.ts")).listRuns,
    }),
    defineCommand({
      verb: "show",
      action: "show",
      mcp: {
        name: "show_run",
        description: 'Show a run\'s verdict, tally and dissent. `run` is an id, a prefix or "last".',
      },
      summary: "Show a run's result",
      example: "last --verbose",
      args: args.show,
      load: async () => (await import("./browse.ts")).showRun,
    }),
    defineCommand({
      verb: "replay",
      summary: "Print every turn of a run",
      example: "last --speed 10",
      args: args.replay,
      load: async () => (await import("./browse.ts")).replayRun,
    }),
    defineCommand({
      verb: "export",
      summary: "Write a run as md, html, json, jsonl, adr, sarif or github",
      example: "last --out report.html",
      json: false,
      args: args.export,
      load: async () => (await import("./transfer.ts")).exportRun,
    }),
    defineCommand({
      verb: "import",
      summary: "Add a run from a jsonl export",
      example: "run.jsonl",
      args: args.import,
      load: async () => (await import("./transfer.ts")).importRun,
    }),
    defineCommand({
      verb: "resume",
      callsModels: true,
      action: "resume",
      summary: "Continue a paused or killed run",
      group: "runs",
      example: "last",
      args: args.resume,
      load: async () => (await import("./control.ts")).resume,
    }),
    defineCommand({
      verb: "fork",
      callsModels: true,
      summary: "Branch a run, paying only for what is new",
      group: "runs",
      example: 'last --note "We have no DBA"',
      args: args.fork,
      load: async () => (await import("./fork.ts")).fork,
    }),
    defineCommand({
      verb: "stop",
      action: "stop",
      summary: "Pause a running run",
      args: args.stop,
      load: async () => (await import("./control.ts")).stop,
    }),
    defineCommand({
      verb: "search",
      action: "search",
      mcp: {
        name: "search_runs",
        description: "Find what earlier runs decided, by words in their topics, verdicts and turns.",
      },
      summary: "Find runs by words in their topics, verdicts and turns",
      example: "audit log",
      args: args.search,
      load: async () => (await import("./browse.ts")).search,
    }),
    defineCommand({
      verb: "stats",
      action: "stats",
      summary: "Compare the models across all runs",
      args: {},
      load: async () => (await import("./stats.ts")).stats,
    }),
    defineCommand({
      verb: "watch",
      summary: "Follow the newest run in this terminal",
      json: false,
      args: {},
      load: async () => inShell("watch"),
    }),
    defineCommand({
      action: "open_panel",
      summary: "Open the side pane",
      args: {},
      load: async () => (await import("./panel.ts")).openPanel,
    }),
    defineCommand({
      action: "close_panel",
      summary: "Close the side pane",
      args: {},
      load: async () => (await import("./panel.ts")).closePanel,
    }),
    defineCommand({
      verb: "forget",
      summary: "Delete a run and its texts",
      example: "3f2a9c1e",
      args: args.forget,
      load: async () => (await import("./control.ts")).forget,
    }),
  ],
}
