import * as v from "valibot"
import { OnOff } from "../../commands/arguments.ts"
import { type CallOf, defineCommand, flag, oneWord, restOfLine } from "../../commands/define.ts"
import type { Feature } from "../../commands/registry.ts"

const args = {
  scope: flag(
    v.optional(v.picklist(["moot", "ricks"]), "moot"),
    "Whose models to choose: every feature's, or only ricks's reviewers",
  ),
  global: flag(OnOff, "Choose for every project, in your global settings"),
  text: restOfLine(v.optional(v.string(), ""), "The models to seat, a shortcut, or the edited template"),
}
export type SetupCall = CallOf<typeof args>

const completionArgs = {
  shell: oneWord(v.picklist(["bash", "zsh", "fish"]), "The shell to write it for"),
  values: flag(v.optional(v.string()), "List the values of a verb's argument, such as show:run. The script calls this"),
}
export type CompletionCall = CallOf<typeof completionArgs>

export const feature: Feature = {
  commands: [
    defineCommand({
      verb: "setup",
      summary: "Choose the models that take seats",
      group: "setup",
      example: "openai/gpt-5 anthropic/claude-opus-4-5",
      args,
      load: async () => (await import("./setup.ts")).setup,
    }),
    defineCommand({
      verb: "doctor",
      summary: "Check the host, settings, models and log",
      group: "setup",
      args: {},
      load: async () => (await import("./doctor.ts")).doctor,
    }),
    defineCommand({
      verb: "completion",
      summary: "Print the script that completes moot's verbs, flags and run ids",
      group: "setup",
      example: "fish > ~/.config/fish/completions/moot.fish",
      json: false,
      args: completionArgs,
      load: async () => (await import("./completion.ts")).completion,
    }),
  ],
}
