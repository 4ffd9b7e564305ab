import { clock } from "../base/clock.ts"
import type { LoadedRun } from "../engine/index.ts"
import { openPaneForRun } from "../workspace/pane.ts"
import type { Context } from "./command.ts"

/** A run that ends sooner is not worth half of the terminal. */
const PANE_DELAY_MS = 3000

/**
 * Opens the side pane for a run that has just been taken up, unless the result is disposed of first.
 * The pane is a nicety, so it neither delays nor fails the run.
 */
export function schedulePane({ env, project, settings }: Context, { protocol, input }: LoadedRun): Disposable | null {
  if (!env.TMUX || protocol.isQuiet?.(input)) return null
  const { tui } = settings.loadOrDefaults(protocol.settings)
  if (!tui.use_tmux) return null
  const open = (): void => void openPaneForRun(env, project.root, tui.tmux_pane_orientation).catch(() => {})
  return { [Symbol.dispose]: clock.after(PANE_DELAY_MS, open) }
}
