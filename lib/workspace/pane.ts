import { resolve } from "node:path"
import { type Env, runProcess } from "../base/process.ts"
import { Refusal } from "../base/refusal.ts"

/* The tmux pane that shows `moot watch`. Only paths reach tmux, and never through a shell. */

type Orientation = "horizontal" | "vertical"

const CLI = resolve(import.meta.dir, "../cli")

/** It acts on the user's own pane, unless a later `-t` names another. */
async function tmux(env: Env, command: string, ...args: string[]): Promise<string> {
  const program = Bun.which("tmux")
  if (!env.TMUX || !env.TMUX_PANE || !program)
    throw new Refusal("OpenCode is not running inside tmux. Run `moot watch` in another terminal instead.")
  const { exit, stdout, stderr } = await runProcess([program, command, "-t", env.TMUX_PANE, ...args], { env })
  if (exit !== 0) throw new Refusal(`tmux failed: ${stderr.toString().trim()}`)
  return stdout.toString()
}

/** A pane is known by this word in its command, which it has from the moment that it exists. */
const markOf = (root: string): string => `MOOT_PANE=${Bun.hash(root).toString(36)}`

async function listPanes(env: Env, root: string): Promise<string[]> {
  const listed = await tmux(env, "list-panes", "-F", "#{pane_id} #{pane_start_command}")
  const numbers = listed
    .split("\n")
    .flatMap((line) => (line.includes(markOf(root)) ? [Number.parseInt(line.slice(1), 10)] : []))
  return numbers.sort((a, b) => a - b).map((number) => `%${number}`)
}

/** An option of the user's own pane. It is set from when a side pane opens until that pane closes by itself. */
const openedOption = (root: string): string => `@${markOf(root).replace("=", "_")}`

/** Opens a pane that closes itself. If the last one went in any other way, the user has closed it, and none opens. */
export async function openPaneForRun(env: Env, root: string, orientation: Orientation): Promise<void> {
  const wasOpened = await tmux(env, "show-options", "-pqv", openedOption(root))
  if (!wasOpened.trim()) await openPane(env, root, orientation, [`MOOT_PANE_OWNER=${env.TMUX_PANE}`])
}

/** Whether this process is in a pane that a run opened. */
export const isRunsPane = (env: Env): boolean => env.MOOT_PANE_OWNER !== undefined

/** Closes the pane that this process is in, so that the next run may open another. */
export async function closeRunsPane(env: Env, root: string): Promise<void> {
  await tmux({ ...env, TMUX_PANE: env.MOOT_PANE_OWNER }, "set-option", "-pu", openedOption(root))
  // An exit would leave a dead pane where `remain-on-exit` is on.
  await tmux(env, "kill-pane")
}

export async function openPane(
  env: Env,
  root: string,
  orientation: Orientation,
  variables: readonly string[] = [],
): Promise<void> {
  await tmux(env, "set-option", "-p", openedOption(root), "1")
  if ((await listPanes(env, root)).length) return
  // Inside OpenCode this process is OpenCode's binary, which the variable turns into Bun.
  const bun = ["BUN_BE_BUN=1", process.execPath, "--no-env-file", "--no-install", `--config=${CLI}/bunfig.toml`]
  const watch = ["env", markOf(root), ...variables, ...bun, `${CLI}/main.ts`, "watch"]
  // tmux expands # in a folder's name, and takes a closing semicolon for the end of its command.
  const folder = `${root.replaceAll("#", "##")}/.`
  const direction = orientation === "horizontal" ? "-h" : "-v"
  await tmux(env, "split-window", "-d", direction, "-c", folder, ...watch)
  // Two runs that start together both get here. Each keeps the same, oldest pane.
  for (const extra of (await listPanes(env, root)).slice(1)) await tmux(env, "kill-pane", "-t", extra).catch(() => {})
}

export async function closePane(env: Env, root: string): Promise<boolean> {
  const panes = await listPanes(env, root)
  for (const pane of panes) await tmux(env, "kill-pane", "-t", pane)
  return panes.length > 0
}
