import * as v from "valibot"
import { list, text, whole } from "../../base/schema.ts"
import { Label, NAMES_RUN, OnOff, proveArgument, seatingArguments, Topic } from "../../commands/arguments.ts"
import { type CallOf, defineCommand, flag, oneWord, restOfLine } from "../../commands/define.ts"
import type { Feature } from "../../commands/registry.ts"
import { createReadBeforeTool } from "./read-before.ts"
import { REVIEW_SETTINGS, reviewSettings, SEVERITIES } from "./settings.ts"

const failOn = flag(v.optional(v.picklist(SEVERITIES)), "The least severity that blocks", { flag: "fail-on" })

const args = {
  prompt: restOfLine(v.optional(Topic), "What to pay attention to; or just a path or a revision, to review that"),
  base: flag(v.optional(Label), "Also review the commits since the branch left this one"),
  staged: flag(OnOff, "Review the index, as a commit would take it"),
  commit: flag(v.optional(Label), "Review one commit"),
  range: flag(v.optional(Label), "Review the commits of a range, such as main..HEAD"),
  pr: flag(
    v.optional(v.union([text(2000), whole(1, 1e9)])),
    "Review a pull request or merge request, by its number or URL",
  ),
  post: flag(OnOff, "Post the review on that pull request", { isUsersOnly: true }),
  paths: flag(v.optional(list(text(4096), 5000)), "Review only the changes in this path. May be repeated", {
    flag: "path",
  }),
  full: flag(OnOff, "Start afresh, and take no verdict over from earlier reviews"),
  failOn,
  prove: proveArgument,
  fix: flag(OnOff, "Have the chat's model mend what blocks, and review again"),
  format: flag(v.optional(v.picklist(["github"])), "Print workflow annotations in place of the result"),
  ...seatingArguments,
  writesFolder: { schema: OnOff, typedAs: null, help: "Given only by the lab's workflow code_review" },
}
export type ReviewCall = CallOf<typeof args>

const dismissArgs = {
  finding: oneWord(text(2000), "The findings' numbers, or their ids", {
    repeatsFor: /^(?:#?\d{1,6},?|[\da-f]{12},?)+$/,
  }),
  reason: restOfLine(text(2000), "Why it does not hold"),
  run: flag(v.optional(Label), "The review that raised it; by default the latest", NAMES_RUN),
}
export type DismissCall = CallOf<typeof dismissArgs>

const hookArgs = {
  action: oneWord(v.picklist(["install", "uninstall", "pre-commit", "pre-push"]), "The last two are what git runs"),
  remote: restOfLine(v.optional(text(8192)), "For pre-push, the remote, as git passes it"),
  failOn,
}
export type HookCall = CallOf<typeof hookArgs>

export const feature: Feature = {
  switch: "review",
  settings: REVIEW_SETTINGS,
  seatTools: [createReadBeforeTool()],
  protocol: async () => (await import("./protocol.ts")).reviewProtocol,
  commands: [
    defineCommand({
      verb: "review",
      mcp: {
        name: "review",
        description:
          "Have several models review the git changes, and check each other's findings. By default it takes what is uncommitted, or else the branch.",
        args: ["prompt", "base", "staged", "commit", "range", "pr", "paths", "models"],
      },
      callsModels: true,
      summary: "Have several models review your git changes",
      example: "--base main",
      args,
      load: async () => (await import("./start.ts")).startReview,
    }),
    defineCommand({
      verb: "dismiss",
      summary: "Set a review's findings aside, in a file that your team commits",
      group: "ask",
      example: "2 The caller holds the lock",
      args: dismissArgs,
      load: async () => (await import("./dismissals/dismiss.ts")).dismiss,
    }),
    defineCommand({
      verb: "hook",
      summary: "Have git review every commit and push",
      group: "setup",
      example: "install",
      json: false,
      args: hookArgs,
      readsInput: (words) => words.includes("pre-push"),
      load: async () => (await import("./hooks/run.ts")).hook,
    }),
  ],
  watchTurn: async ({ project, settings }) =>
    reviewSettings(settings.loadOrDefaults()).auto ? (await import("./auto.ts")).watchTurn(project.root) : null,
}
