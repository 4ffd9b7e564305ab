import * as v from "valibot"
import { createPanels } from "../../tui/panels.ts"
import type { Choice, Terminal } from "../../tui/port.ts"
import { type Element, solid } from "../../tui/runtime.ts"
import { toModelInfos } from "./catalog.ts"
import { Models } from "./context.ts"

const PAGE = "moot"

interface Route {
  type: string
  name?: string
  sessionID?: string
}

interface Events {
  "session.created": { sessionID: string; title?: string }
  "session.text.delta": { sessionID: string; delta: string }
}

/** The part of OpenCode 2's terminal context that the panels use. */
export interface TerminalContext {
  options: unknown
  theme: { text: { base: unknown; muted: unknown }; hue: { interactive: Record<number, unknown> } }
  renderer: { currentFocusedRenderable: { insertText?(text: string): void } | null }
  client: { session: { create(input: object): Promise<{ id: string }>; command(input: object): Promise<unknown> } }
  data: {
    on<Type extends keyof Events>(type: Type, handler: (event: { data: Events[Type] }) => void): () => void
    location: { default(): { directory: string }; model: { list(): unknown[] | undefined } }
  }
  keymap: { layer(make: () => object): void; mode: { push(mode: string): () => void } }
  ui: {
    toast: { show(toast: object): void }
    dialog: { select(choice: Choice): Promise<string | undefined>; set(options: { size: string }): void; clear(): void }
    router: {
      register(page: { name: string; render(): Element }): void
      navigate(route: Route): void
      current(): Route
    }
    slot(claim: { append?: string; prepend?: string; render(input: { sessionID: string }): Element }): void
  }
}

export function startTerminal(ctx: TerminalContext): () => void {
  const { ui, data, keymap } = ctx
  const { directory } = data.location.default()
  let cameFrom: Route = { type: "home" }
  const terminal: Terminal = {
    directory,
    options: ctx.options,
    colours: () => ({ text: ctx.theme.text.base, muted: ctx.theme.text.muted, accent: ctx.theme.hue.interactive[200] }),
    models: () => toModelInfos(v.parse(Models, { data: data.location.model.list() ?? [] })),
    toast: (message, variant) => ui.toast.show({ message, variant }),
    select(choice) {
      const chosen = ui.dialog.select(choice)
      ui.dialog.set({ size: "large" })
      return chosen
    },
    // There is no call for this. The prompt has the focus back once the dialog has closed.
    prefill: (text) => void setTimeout(() => ctx.renderer.currentFocusedRenderable?.insertText?.(text), 100),
    async command(text) {
      const sessionID = cameFrom.sessionID ?? (await ctx.client.session.create({ location: { directory } })).id
      await ctx.client.session.command({ sessionID, name: "moot", text })
    },
    openPage() {
      if (ui.router.current().name !== PAGE) cameFrom = { ...ui.router.current() }
      ui.router.navigate({ type: "plugin", name: PAGE })
      ui.dialog.clear()
    },
    closePage: () => ui.router.navigate(cameFrom),
    keys(bindings) {
      solid.onCleanup(keymap.mode.push(PAGE))
      keymap.layer(() => ({ mode: PAGE, commands: Object.entries(bindings).map(([bind, run]) => ({ bind, run })) }))
    },
  }

  const panels = createPanels(terminal)
  ui.router.register({ name: PAGE, render: panels.page })
  ui.slot({ append: "session.composer.top", render: panels.status })
  ui.slot({ prepend: "sidebar.content", render: ({ sessionID }) => panels.sidebar(sessionID) })
  ui.slot({
    append: "app",
    render() {
      const inPalette = { group: "moot", palette: true }
      const commands = panels.commands.map(({ name, ...rest }) => ({
        ...rest,
        ...inPalette,
        id: name,
        slash: { name },
      }))
      keymap.layer(() => ({ mode: "global", commands }))
      return null
    },
  })
  const subscriptions = [
    data.on("session.created", (event) => panels.sessionOpened(event.data.sessionID, event.data.title ?? "")),
    data.on("session.text.delta", (event) => panels.textArrived(event.data.sessionID, event.data.delta)),
  ]
  return () => {
    for (const end of [...subscriptions, panels.close]) end()
  }
}
