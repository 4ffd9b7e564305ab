import {
  type Component,
  Input,
  isKeyRelease,
  matchesKey,
  ProcessTerminal,
  ScrollView,
  SelectList,
  type StackEntry,
  TuiAltScreen,
  VStack,
} from "@earendil-works/pi-tui"
import { Refusal } from "../../base/refusal.ts"
import { oneLine } from "../../base/text.ts"
import type { Context } from "../../commands/command.ts"
import type { LoggedEvent } from "../../log/events.ts"
import { liveView } from "../../render/live.ts"
import { createPaint, type Paint } from "../../render/paint.ts"
import { terminalLines } from "../../render/prose/terminal.ts"
import { timelineEntry } from "../../render/timeline.ts"
import type { ViewedRun } from "../../render/view.ts"
import { closeRunsPane, isRunsPane } from "../../workspace/pane.ts"
import { Feed } from "./feed.ts"

const IDLE_CHECK_MS = 500

function toComponent(render: (width: number) => string[]): Component {
  return { render, invalidate() {} }
}

function cutToWidth(lines: () => string[]): Component {
  return toComponent((width) =>
    lines().map((line) => (Bun.stringWidth(line) > width ? Bun.sliceAnsi(line, 0, width, "…") : line)),
  )
}

function wrapHard(text: string, width: number): string[] {
  return Bun.wrapAnsi(text.replaceAll("\t", "  "), Math.max(1, width), { hard: true, trim: false }).split("\n")
}

function headerLines(feed: Feed, paint: Paint): string[] {
  if (!feed.shown) return [paint.bold("moot")]
  const { topic, title, round, spent, tally, seats } = liveView(feed.shown, Date.now())
  return [
    paint.bold(topic),
    [paint.accent(title), round, spent, tally].filter(Boolean).join(" · "),
    paint.dim(seats.map(({ name, state }) => `${name}: ${state}`).join(" · ")),
  ]
}

function entryLines(run: ViewedRun, event: LoggedEvent, width: number, paint: Paint): string[] {
  const entry = timelineEntry(run, event)
  if (!entry) return []
  const title = oneLine(entry.title)
  const head = entry.detail ? [paint.accent(title), paint.dim(oneLine(entry.detail))] : [paint.dim(title)]
  const reply = terminalLines(entry.text, width - 2, paint).flatMap((line) => wrapHard(line, width - 2))
  // The bar marks what a model wrote, so that no reply can pass for a heading of ours.
  return [...head.flatMap((line) => wrapHard(line, width)), ...reply.map((line) => paint.dim("│ ") + line), ""]
}

/** Draws the shown run's transcript. Each event is rendered once for a width. */
function transcriptBody(feed: Feed, paint: Paint): Component {
  let rendered = { key: "", events: 0, lines: [] as string[] }
  return toComponent((width) => {
    const { shown, fault } = feed
    if (!shown || fault) return Bun.wrapAnsi(fault ?? "Waiting for a run. Start one with /debate.", width).split("\n")
    const key = `${shown.id} ${width}`
    const kept = key === rendered.key ? rendered : { events: 0, lines: [] }
    const added = shown.events.slice(kept.events).flatMap((event) => entryLines(shown, event, width, paint))
    rendered = { key, events: shown.events.length, lines: added.length ? [...kept.lines, ...added] : kept.lines }
    return rendered.lines
  })
}

/** The history: a search line above a list of runs. */
function historyScreen(
  feed: Feed,
  paint: Paint,
  rows: number,
  onPick: (id: string) => void,
): Component & { key(data: string): void } {
  const search = new Input({ prompt: "Search: " })
  const theme = {
    selectedPrefix: paint.accent,
    selectedText: paint.accent,
    description: paint.dim,
    scrollInfo: paint.dim,
    noMatch: () => "  No run matches.",
  }
  const layout = { maxPrimaryColumnWidth: 60, minPrimaryColumnWidth: 20 }
  const listMatches = (query: string): SelectList => {
    const items = feed.history(query).map(({ title, ...option }) => ({ ...option, label: title }))
    const matches = new SelectList(items, Math.max(3, rows - 6), theme, layout)
    matches.onSelect = ({ value }) => onPick(value)
    return matches
  }
  let list = listMatches("")
  return {
    ...toComponent((width) => [paint.bold("History"), ...search.render(width), "", ...list.render(width)]),
    key(data) {
      if ((["up", "down", "enter"] as const).some((key) => matchesKey(data, key))) return list.handleInput(data)
      search.handleInput(data)
      list = listMatches(search.getValue())
    },
  }
}

/** `moot watch`. Resolves when the user quits, with the terminal as it was. */
export async function watch({ project, env, registry }: Context): Promise<void> {
  if (!process.stdout.isTTY || !process.stdin.isTTY)
    throw new Refusal("`moot watch` needs a terminal. `moot replay` prints a run.")
  const paint = createPaint(!env.NO_COLOR)
  const terminal = new ProcessTerminal()
  const tui = new TuiAltScreen(terminal, false, undefined, { wheelScrollLines: 3 })
  const feed = new Feed(project.root, await registry.protocols(), () => tui.requestRender())
  class Transcript extends ScrollView {
    // The library redraws only the scrolled view, and the footer has to say that it is paused.
    override scrollBy(rows: number): number {
      tui.requestRender()
      return super.scrollBy(rows)
    }
  }
  const transcript = new Transcript(transcriptBody(feed, paint), { follow: "end", primary: true })
  let history: ReturnType<typeof historyScreen> | null = null

  const footer = cutToWidth(() => {
    if (history) return [paint.dim("↑↓ choose · Enter open · Esc back to live")]
    const mode = feed.picked ? "HISTORY" : transcript.isFollowingEnd ? "LIVE" : "PAUSED"
    return [
      `${paint.bold(mode)} ${paint.dim(`· Space ${transcript.isFollowingEnd ? "pause" : "follow"} · h history · Esc live · q quit`)}`,
    ]
  })
  const rule = toComponent((width) => [paint.dim("─".repeat(width))])
  const fixed = (component: Component): StackEntry => ({ component, basis: "auto", shrink: 0 })
  const layOut = (): void => {
    const body = { component: history ?? transcript, basis: 0, grow: 1, minSize: 1 }
    const header = history ? [] : [cutToWidth(() => headerLines(feed, paint)), rule].map(fixed)
    tui.setLayoutRoot(new VStack([...header, body, fixed(footer)]))
  }
  const show = (id: string | null): void => {
    history = null
    feed.pick(id)
    if (id) transcript.scrollTo(0, { disableFollow: true })
    else transcript.scrollToEnd()
    layOut()
  }

  const { promise, resolve } = Promise.withResolvers<void>()
  const restore = (): void => {
    process.off("exit", restore)
    clearInterval(idleCheck)
    feed.close()
    tui.stop({ preserveScreen: true })
    resolve()
  }
  // The pane closes itself, since its run's process may have crashed, and another run may still be going.
  const closeIfIdle = (): void => {
    const isInUse = history !== null || feed.picked !== null
    if (isInUse || feed.hasRunning()) return
    clearInterval(idleCheck)
    closeRunsPane(env, project.root).catch(restore)
  }
  const idleCheck = isRunsPane(env) ? setInterval(closeIfIdle, IDLE_CHECK_MS) : undefined
  process.on("exit", restore)
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => process.exit())

  tui.addInputListener((data) => {
    const is = (key: Parameters<typeof matchesKey>[1]): boolean => matchesKey(data, key)
    if (isKeyRelease(data)) return undefined
    if (is("ctrl+c") || (is("q") && !history)) restore()
    else if (is("escape")) show(null)
    else if (history) history.key(data)
    else if (is("h")) {
      history = historyScreen(feed, paint, terminal.rows, show)
      layOut()
    } else if (is("up") || is("down")) transcript.scrollBy(is("up") ? -1 : 1)
    else if (is("home")) transcript.scrollToStart()
    else if (is("space") && transcript.isFollowingEnd)
      transcript.scrollTo(transcript.scrollTop, { disableFollow: true })
    else if (is("space") || is("end")) transcript.scrollToEnd()
    else return undefined
    tui.requestRender()
    return { consume: true }
  })
  layOut()
  tui.start()
  return promise
}
