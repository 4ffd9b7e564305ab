import { projectAt } from "../../base/project.ts"
import { messageOf, Refusal } from "../../base/refusal.ts"
import { oneLine } from "../../base/text.ts"
import type { Context } from "../../commands/command.ts"
import { contextFor } from "../../commands/context.ts"
import { runLine } from "../../commands/dispatch.ts"
import { schedulePane } from "../../commands/pane.ts"
import type { LoadedRun } from "../../engine/index.ts"
import { registry } from "../../features/index.ts"
import { statusOf } from "../../log/owner.ts"
import { type LiveView, liveView } from "../../render/live.ts"
import { Drafts } from "./drafts.ts"
import { Feed } from "./feed.ts"
import type { Option, Panels, Terminal } from "./port.ts"
import { type Element, solid } from "./runtime.ts"
import { sidebar, statusLine, type TranscriptScene, transcriptPage } from "./screens.ts"
import { setupDialog } from "./setup-dialog.ts"

const protocols = await registry.protocols()

/** The terminal half of the plugin, the same on both versions of OpenCode. */
export function createPanels(terminal: Terminal): Panels {
  const { colours } = terminal
  const project = projectAt(terminal.directory)
  /** For the commands that need no server. The host may not have the options yet when the panels start. */
  const context = (): Context =>
    contextFor({ project, env: process.env, options: terminal.options }, registry, {
      caller: "chat",
      signal: new AbortController().signal,
      models: terminal.models,
      host() {
        throw new Refusal("That needs OpenCode's server.")
      },
    })
  const [changed, redraw] = solid.createSignal(null, { equals: false })
  const drafts = new Drafts()
  const [notice, setNotice] = solid.createSignal("")
  /** OpenCode 1 draws no toast over a plugin's page, so the page repeats the last one. */
  const tell: Terminal["toast"] = (message, variant) => {
    terminal.toast(message, variant)
    setNotice(message)
  }
  let running: LoadedRun | null = null
  let scheduledPane: Disposable | null = null
  const feed = new Feed(project.root, protocols, () => {
    const { live } = feed
    const before = running
    running = live && statusOf(live) === "running" ? live : null
    if (running?.id !== before?.id) scheduledPane?.[Symbol.dispose]()
    if (running && running.id !== before?.id) {
      scheduledPane = schedulePane(context(), running)
      setNotice("")
      if (running.input.notices.length) tell(oneLine(running.input.notices.join(" ")), "warning")
    } else if (live && !running && before?.id === live.id) {
      const { title, spent } = liveView(live, Date.now())
      tell(`moot: ${title} · ${spent}`, live.ending ? "success" : "warning")
      drafts.clear()
    }
    redraw(null)
  })

  /** The view of a run, redrawn whenever the feed changes. */
  const trackView = (pick: () => LoadedRun | null | false): (() => LiveView | null) =>
    solid.createMemo(() => {
      changed()
      const state = pick()
      return state ? liveView(state, Date.now()) : null
    })
  const reportFailure = (work: () => Promise<unknown>) => (): void =>
    void work().catch((error: unknown) => tell(oneLine(messageOf(error)), "warning"))

  const onShown = (work: (id: string) => Promise<unknown>): (() => void) =>
    reportFailure(async () => feed.shown && work(feed.shown.id))
  const runAndTell = async (...args: string[]): Promise<void> =>
    tell(oneLine((await runLine(args, context())).text), "info")

  async function history(): Promise<void> {
    const search = (query: string): Option[] => feed.history(query)
    const id = await terminal.select({ title: "moot history", options: search(""), search })
    if (!id) return
    feed.pick(id)
    terminal.openPage()
  }

  function page(): Element {
    let scroller: Parameters<TranscriptScene["onScroller"]>[0] | undefined
    const view = trackView(() => feed.shown)
    setNotice("")
    terminal.keys({
      escape: () => (feed.picked ? feed.pick(null) : terminal.closePage()),
      q: terminal.closePage,
      h: reportFailure(history),
      s: onShown((id) => runAndTell("stop", id)),
      r: onShown((id) => terminal.command(`resume ${id}`)),
      e: onShown((id) => runAndTell("export", id, "--format", "html", "--out", `moot-${id}.html`)),
      up: () => scroller?.scrollBy(-1),
      down: () => scroller?.scrollBy(1),
      pageup: () => scroller?.scrollBy(-0.9, "viewport"),
      pagedown: () => scroller?.scrollBy(0.9, "viewport"),
    })
    return transcriptPage({
      colours,
      view,
      run: () => view() && feed.shown,
      drafts: () => drafts.list(feed.shown?.id, view()?.seats.flatMap(({ name, busy }) => (busy ? [name] : [])) ?? []),
      hint: () => `s stop · r resume · e export · h history · Esc ${view() && feed.picked ? "live" : "back"}`,
      notice,
      onScroller: (element) => {
        scroller = element
      },
    })
  }

  const live = (): void => {
    feed.pick(null)
    terminal.openPage()
  }
  return {
    status: () =>
      statusLine({
        colours,
        view: trackView(() => feed.live !== null && statusOf(feed.live) === "running" && feed.live),
      }),
    sidebar: (session) =>
      sidebar({ colours, view: trackView(() => running ?? (feed.live?.chat === session && feed.live)) }),
    page,
    commands: [
      { name: "moot-live", title: "moot: live transcript", run: live },
      { name: "moot-history", title: "moot: history", run: reportFailure(history) },
      { name: "moot-models", title: "moot: choose models", run: reportFailure(() => setupDialog(terminal, context)) },
    ],
    sessionOpened(session, title) {
      drafts.open(session, title)
      redraw(null)
    },
    textArrived: (session, delta) => drafts.add(session, delta),
    close() {
      scheduledPane?.[Symbol.dispose]()
      feed.close()
    },
  }
}
