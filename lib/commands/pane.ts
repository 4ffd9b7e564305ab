import type { LoadedRun } from "../engine/index.ts"
import { openPaneOnce } from "../workspace/pane.ts"
import type { Context } from "./command.ts"

/** Opens the side pane for a run that has just been taken up. It is a nicety, so it neither delays nor fails the run. */
export function showInPane({ env, project, settings }: Context, { protocol, input }: LoadedRun): void {
  if (!env.TMUX || protocol.isQuiet?.(input)) return
  const { tui } = settings.loadOrDefaults(protocol.settings)
  if (tui.use_tmux) openPaneOnce(env, project.root, tui.tmux_pane_orientation).catch(() => {})
}
