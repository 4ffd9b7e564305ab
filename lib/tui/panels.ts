import type { Context, Place } from "../actions/action.ts"
import { showInPane } from "../actions/pane.ts"
import { runLine } from "../actions/verbs.ts"
import { statusOf } from "../log/owner.ts"
import { messageOf, Refusal } from "../rules/refusal.ts"
import { type LiveView, liveView } from "../views/live.ts"
import { oneLine } from "../views/text.ts"
import { projectAt } from "../workspace/project.ts"
import { Drafts } from "./drafts.ts"
import { Feed } from "./feed.ts"
import type { Option, Panels, Terminal } from "./port.ts"
import { type Element, solid } from "./runtime.ts"
import { type Stage, sidebar, statusLine, transcriptPage } from "./screens.ts"
import { setupDialog } from "./setup-dialog.ts"

/** The terminal half of the plugin, the same on both versions of OpenCode. */
export function createPanels(terminal: Terminal): Panels {
  const place: Place = {
    project: projectAt(terminal.directory),
    env: process.env,
    // The host may not have them yet when the panels start.
    get options() {
      return terminal.options
    },
  }
  const [changed, redraw] = solid.createSignal(null, { equals: false })
  const drafts = new Drafts()
  const [notice, setNotice] = solid.createSignal("")
  /** OpenCode 1 draws no toast over a plugin's page, so the page repeats the last one. */
  const tell: Terminal["toast"] = (message, variant) => {
    terminal.toast(message, variant)
    setNotice(message)
  }
  let running: string | null = null
  const feed = new Feed(place.project.root, () => {
    const { live } = feed
    const now = live && statusOf(live) === "running" ? live.id : null
    if (live && now && now !== running) showInPane(place, live)
    if (live && !now && running === live.id) {
      const { title, spent } = liveView(live, Date.now())
      tell(`moot: ${title} · ${spent}`, live.ending ? "success" : "warning")
      drafts.clear()
    }
    if (now !== running && now) setNotice("")
    running = now
    redraw(null)
  })

  /** The view of a run, redrawn whenever the feed changes. */
  const viewOf = (pick: () => Feed["live"] | false) => (): LiveView | null => {
    changed()
    const state = pick()
    return state ? liveView(state, Date.now()) : null
  }
  const reporting = (work: () => Promise<unknown>) => (): void =>
    void work().catch((error: unknown) => tell(oneLine(messageOf(error)), "warning"))

  const context: Context = {
    ...place,
    caller: "chat",
    signal: new AbortController().signal,
    host() {
      throw new Refusal("That needs OpenCode's server.")
    },
  }
  const onShown = (work: (id: string) => Promise<unknown>): (() => void) =>
    reporting(async () => feed.shown && work(feed.shown.id))
  const here = async (...args: string[]): Promise<void> => tell(oneLine((await runLine(args, context)).text), "info")

  async function history(): Promise<void> {
    const search = (query: string): Option[] =>
      feed.history(query).map(({ id, topic, caption }) => ({ title: topic, value: id, description: caption }))
    const id = await terminal.select({ title: "moot history", options: search(""), search })
    if (!id) return
    feed.pick(id)
    terminal.openPage()
  }

  function page(): Element {
    let scroller: Parameters<Stage["onScroller"]>[0] | undefined
    const view = solid.createMemo(viewOf(() => feed.shown))
    setNotice("")
    terminal.keys({
      escape: () => (feed.picked ? feed.pick(null) : terminal.closePage()),
      q: terminal.closePage,
      h: reporting(history),
      s: onShown((id) => here("stop", id)),
      r: onShown((id) => terminal.command(`resume ${id}`)),
      e: onShown((id) => here("export", id, "--format", "html", "--out", `moot-${id}.html`)),
      up: () => scroller?.scrollBy(-1),
      down: () => scroller?.scrollBy(1),
      pageup: () => scroller?.scrollBy(-0.9, "viewport"),
      pagedown: () => scroller?.scrollBy(0.9, "viewport"),
    })
    return transcriptPage({
      colours: terminal.colours,
      view,
      run: () => view() && feed.shown,
      drafts: () => drafts.of(feed.shown?.id, view()?.seats.flatMap(({ name, busy }) => (busy ? [name] : [])) ?? []),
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
        colours: terminal.colours,
        view: solid.createMemo(viewOf(() => feed.live !== null && statusOf(feed.live) === "running" && feed.live)),
      }),
    sidebar: (session) =>
      sidebar({
        colours: terminal.colours,
        view: solid.createMemo(viewOf(() => (running !== null || feed.live?.chat === session) && feed.live)),
      }),
    page,
    commands: [
      { name: "moot-live", title: "moot: live transcript", run: live },
      { name: "moot-history", title: "moot: history", run: reporting(history) },
      { name: "moot-models", title: "moot: choose models", run: reporting(() => setupDialog(terminal, place)) },
    ],
    sessionOpened(session, title) {
      drafts.open(session, title)
      redraw(null)
    },
    textArrived: (session, delta) => drafts.add(session, delta),
    close: () => feed.close(),
  }
}
