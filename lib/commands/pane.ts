import type { LoadedRun } from "../engine/protocol.ts"
import { openPane } from "../workspace/pane.ts"
import type { Context } from "./context.ts"

/** Opens the side pane for a run that has just been taken up. It is a nicety, so it neither delays nor fails the run. */
export function showInPane({ env, project, settings }: Context, { protocol }: LoadedRun): void {
  if (!env.TMUX || protocol.isQuiet) return
  const { tui } = settings.loadOrDefaults(protocol.settings)
  if (tui.use_tmux) openPane(env, project.root, tui.tmux_pane_orientation).catch(() => {})
}
