import { settingsOrDefaults } from "../config/layers.ts"
import type { RunState } from "../log/fold.ts"
import { closePane, openPane } from "../workspace/pane.ts"
import { type Place, type Reply, sourcesOf } from "./action.ts"

/** Opens the side pane for a run that has just been taken up. It is a nicety, so it neither delays nor fails the run. */
export function showInPane(place: Place, { input }: RunState): void {
  if (!place.env.TMUX || input.protocol === "advise") return
  const { tui } = settingsOrDefaults(sourcesOf(place), input.protocol === "discuss" ? "discuss" : undefined)
  if (tui.use_tmux) openPane(place.env, place.project.root, tui.tmux_pane_orientation).catch(() => {})
}

/** Opening a pane that is there starts it afresh, on the newest run. */
export async function setPane(place: Place, open: boolean): Promise<Reply> {
  const wasOpen = await closePane(place.env, place.project.root)
  if (!open) return { text: wasOpen ? "The panel is closed." : "No panel was open." }
  await openPane(
    place.env,
    place.project.root,
    settingsOrDefaults(sourcesOf(place), "discuss").tui.tmux_pane_orientation,
  )
  return { text: "The panel is open, on the newest run." }
}
