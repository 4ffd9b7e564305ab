import { resolve } from "node:path"
import type { TuiPluginApi, TuiRouteCurrent } from "@opencode-ai/plugin/tui"
import { createPanels } from "../../tui/panels.ts"
import type { Choice, Terminal } from "../../tui/port.ts"
import { renderer, solid } from "../../tui/runtime.ts"
import { toModelInfos } from "./catalog.ts"

const PAGE = "moot"

function select({ ui }: TuiPluginApi, { title, options, current, search }: Choice): Promise<string | undefined> {
  return new Promise((chosen) => {
    const [found, setFound] = solid.createSignal(options)
    const dialog = (): unknown =>
      renderer.createComponent(ui.DialogSelect<string>, {
        title,
        current,
        skipFilter: search !== undefined,
        get options() {
          return found()
        },
        onFilter: (query) => search && setFound(search(query)),
        onSelect({ value }) {
          chosen(value)
          ui.dialog.clear()
        },
      })
    ui.dialog.replace(dialog, () => chosen(undefined))
    ui.dialog.setSize("large")
  })
}

/** The server half's options, which are in `opencode.json` and not in this half's `tui.json`. */
function serverOptions({ state }: TuiPluginApi): unknown {
  const isOurs = (spec: string): boolean =>
    spec.includes("opencode-moot") || spec.includes(resolve(import.meta.dir, "../../../.."))
  return state.config.plugin?.flatMap((entry) => (typeof entry !== "string" && isOurs(entry[0]) ? [entry[1]] : []))[0]
}

export function startTerminal(api: TuiPluginApi): void {
  let cameFrom: TuiRouteCurrent = { name: "home" }
  const terminal: Terminal = {
    directory: api.state.path.directory || process.cwd(),
    get options() {
      return serverOptions(api)
    },
    colours: () => ({
      text: api.theme.current.text,
      muted: api.theme.current.textMuted,
      accent: api.theme.current.primary,
    }),
    models: () => toModelInfos(api.state.provider),
    toast: (message, variant) => api.ui.toast({ message, variant }),
    select: (choice) => select(api, choice),
    prefill: (text) => void api.client.tui.appendPrompt({ text }),
    async command(line) {
      const from = "params" in cameFrom ? cameFrom.params?.sessionID : undefined
      const sessionID =
        typeof from === "string" ? from : (await api.client.session.create({}, { throwOnError: true })).data.id
      await api.client.session.command({ sessionID, command: "moot", arguments: line }, { throwOnError: true })
    },
    openPage() {
      if (api.route.current.name !== PAGE) cameFrom = api.route.current
      api.route.navigate(PAGE)
      api.ui.dialog.clear()
    },
    closePage: () => api.route.navigate(cameFrom.name, "params" in cameFrom ? cameFrom.params : undefined),
    keys(bindings) {
      solid.onCleanup(api.mode.push(PAGE))
      const keyed = Object.entries(bindings).map(([key, cmd]) => ({ key, cmd }))
      solid.onCleanup(api.keymap.registerLayer({ mode: PAGE, bindings: keyed }))
    },
  }

  const panels = createPanels(terminal)
  api.lifecycle.onDispose(panels.close)
  api.route.register([{ name: PAGE, render: panels.page }])
  api.slots.register({
    order: 50,
    slots: {
      app_bottom: () => () => (api.route.current.name === PAGE ? null : panels.status()),
      sidebar_content: (_: unknown, { session_id }: { session_id: string }) => panels.sidebar(session_id),
    },
  })
  const inPalette = { namespace: "palette", category: "moot" }
  const commands = panels.commands.map((command) => ({ ...command, ...inPalette, slashName: command.name }))
  api.keymap.registerLayer({ commands })

  // Reasoning streams under the same field name as text. Only the part's own type tells them apart.
  const textParts = new Map<string, string>()
  api.event.on("session.created", ({ properties: { info } }) => panels.sessionOpened(info.id, info.title))
  api.event.on("session.idle", ({ properties }) => void textParts.delete(properties.sessionID))
  api.event.on("message.part.updated", ({ properties: { part } }) => {
    if (part.type === "text") textParts.set(part.sessionID, part.id)
  })
  api.event.on("message.part.delta", ({ properties: { sessionID, partID, delta } }) => {
    if (textParts.get(sessionID) === partID) panels.textArrived(sessionID, delta)
  })
}
