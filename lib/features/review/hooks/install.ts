import { chmodSync, existsSync, readFileSync, rmSync, statSync } from "node:fs"
import { join, resolve } from "node:path"
import { Refusal } from "../../../base/refusal.ts"
import type { Reply } from "../../../commands/command.ts"
import { EXIT } from "../../../commands/command.ts"
import { type Block, code, line } from "../../../render/blocks.ts"
import { toChat } from "../../../render/markdown.ts"
import { git } from "../../../workspace/git.ts"
import { within } from "../../../workspace/paths.ts"
import { statOf } from "../../../workspace/snapshot.ts"
import { replaceFiles } from "../../../workspace/write.ts"
import { requireRepository } from "../change/target.ts"
import type { HookCall } from "../index.ts"

/* `hook install` and `hook uninstall`. Neither touches a hook that anyone else wrote or edited. */

const HOOKS = ["pre-commit", "pre-push"] as const
type Hook = (typeof HOOKS)[number]
type CommandFor = (hook: Hook) => string

const MARK = "# Written by `moot hook install`. `moot hook uninstall` removes it."
const OWN_LINE = /^(?:|#!\/bin\/sh|command -v moot .*|exec moot hook pre-\w+(?: --fail-on \w+)? "\$@")$/
const LAUNCHER = resolve(import.meta.dir, "../../../cli/moot")
const LEFTHOOK_FILES = [
  "lefthook.yml",
  "lefthook.yaml",
  ".lefthook.yml",
  ".lefthook.yaml",
  "lefthook.toml",
  "lefthook.json",
]
const PRE_COMMIT_FILE = ".pre-commit-config.yaml"

type Occupant = "none" | "moot" | "other"

function findOccupant(file: string): Occupant {
  const stat = statOf(file)
  if (!stat) return "none"
  const lines = stat.isFile() ? readFileSync(file, "utf8").split(/\r?\n/) : []
  return lines.includes(MARK) && lines.every((text) => text === MARK || OWN_LINE.test(text)) ? "moot" : "other"
}

/** An editor's git often lacks the shell's PATH, so a hook that stays on this machine also knows where `moot` is. */
function hookScript(command: string, isShared: boolean): string {
  const launcher = `'${LAUNCHER.replaceAll("'", "'\\''")}'`
  const fallback = `command -v moot >/dev/null || exec sh ${launcher} ${command.replace(/^moot /, "")} "$@"`
  return ["#!/bin/sh", MARK, ...(isShared ? [] : [fallback]), `exec ${command} "$@"`, ""].join("\n")
}

function lefthookSettings(hooks: readonly Hook[], commandFor: CommandFor): string {
  const extra = { "pre-commit": "", "pre-push": " {1}\n      use_stdin: true" }
  return hooks
    .map((hook) => `${hook}:\n  commands:\n    moot:\n      run: ${commandFor(hook)}${extra[hook]}`)
    .join("\n")
}

function preCommitSettings(hooks: readonly Hook[], commandFor: CommandFor): string {
  const entry = (hook: Hook): string =>
    `    - { id: moot-${hook}, name: moot, entry: ${commandFor(hook)}, stages: [${hook}], language: system, pass_filenames: false, always_run: true }`
  return ["- repo: local", "  hooks:", ...hooks.map(entry)].join("\n")
}

/** What to add by hand, in the form of the tool that manages the hooks. */
function explainByHand(root: string, folder: string, hooks: readonly Hook[], commandFor: CommandFor): Block[] {
  const lefthook = LEFTHOOK_FILES.find((name) => existsSync(join(root, name)))
  if (!isHusky(folder) && lefthook) {
    const settings = lefthookSettings(hooks, commandFor)
    return [line(`Add this to ${lefthook}, and run \`lefthook install\`:`), code("yaml", settings)]
  }
  if (!isHusky(folder) && existsSync(join(root, PRE_COMMIT_FILE))) {
    const install = `pre-commit install ${hooks.map((hook) => `-t ${hook}`).join(" ")}`
    return [
      line(`Add this under \`repos\` in ${PRE_COMMIT_FILE}, and run \`${install}\`:`),
      code("yaml", preCommitSettings(hooks, commandFor)),
    ]
  }
  const scripts = isHusky(folder) ? folder.replace(/[\\/]_$/, "") : folder
  return hooks.flatMap((hook) => {
    const [place, args] = hook === "pre-push" ? [", before anything that reads standard input", ' "$@"'] : ["", ""]
    const command = `${commandFor(hook)}${args} || exit`
    return [line(`Add this to ${shown(root, join(scripts, hook))}${place}:`), code("sh", command)]
  })
}

/** Husky writes its hooks' folder anew at every install. */
const isHusky = (folder: string): boolean => /[\\/]\.husky[\\/]_$/.test(folder)

const shown = (root: string, path: string): string => within(root, path) ?? path

async function findFolders(root: string): Promise<{ hooks: string; gitFolder: string }> {
  requireRepository(root)
  const listed = await git(root, ["rev-parse", "--git-path", "hooks", "--git-common-dir"])
  const [hooks = "", gitFolder = ""] = listed.split("\n")
  return { hooks: resolve(root, hooks), gitFolder: resolve(root, gitFolder) }
}

export async function installHooks(root: string, { failOn }: HookCall): Promise<Reply> {
  const { hooks: folder, gitFolder } = await findFolders(root)
  if (existsSync(folder) && !statSync(folder).isDirectory())
    throw new Refusal(`Git looks for hooks in ${folder}, which is no folder. Check core.hooksPath.`)
  const isPrivate = within(gitFolder, folder) !== null
  const isShared = !isPrivate && within(root, folder) !== null
  const commandFor = (hook: Hook): string => `moot hook ${hook}${failOn ? ` --fail-on ${failOn}` : ""}`
  const free = isHusky(folder) ? [] : HOOKS.filter((hook) => findOccupant(join(folder, hook)) !== "other")
  const taken = HOOKS.filter((hook) => !free.includes(hook))
  replaceFiles(free.map((hook) => [join(folder, hook), hookScript(commandFor(hook), isShared)]))
  for (const hook of free) chmodSync(join(folder, hook), 0o755)

  const outside = isPrivate ? "" : " core.hooksPath names that folder, so every repository that shares it is reviewed."
  const reach = isShared ? " Everyone who uses that folder needs `moot` on the PATH." : outside
  const blocks = [
    ...(free.length ? [line(`Installed ${free.join(" and ")} in ${shown(root, folder)}.${reach}`)] : []),
    ...(taken.length ? [line(`Not installed, to leave another's hook as it is: ${taken.join(" and ")}.`)] : []),
    ...(taken.length ? explainByHand(root, folder, taken, commandFor) : []),
  ]
  return { text: toChat(blocks), exit: taken.length ? EXIT.incomplete : EXIT.ok }
}

export async function uninstallHooks(root: string): Promise<Reply> {
  const { hooks: folder } = await findFolders(root)
  const occupants = Map.groupBy(HOOKS, (hook) => findOccupant(join(folder, hook)))
  const [own = [], others = []] = [occupants.get("moot"), occupants.get("other")]
  for (const hook of own) rmSync(join(folder, hook))
  const removed = own.length
    ? `Removed ${own.join(" and ")} from ${shown(root, folder)}.`
    : `${shown(root, folder)} has no hook that \`moot hook install\` wrote.`
  const left = `Left as it is: ${others.join(" and ")}. If you added \`moot hook\` there, take it out by hand.`
  return { text: toChat([line(removed), ...(others.length ? [line(left)] : [])]) }
}
