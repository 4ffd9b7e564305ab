import type { Context, Reply } from "../../commands/command.ts"
import { closePane, openPane } from "../../workspace/pane.ts"

export async function closePanel(_: unknown, { env, project }: Context): Promise<Reply> {
  return { text: (await closePane(env, project.root)) ? "The panel is closed." : "No panel was open." }
}

/** Opening a pane that is there starts it afresh, on the newest run. */
export async function openPanel(_: unknown, { env, project, settings }: Context): Promise<Reply> {
  await closePane(env, project.root)
  await openPane(env, project.root, settings.loadOrDefaults("discuss").tui.tmux_pane_orientation)
  return { text: "The panel is open, on the newest run." }
}
