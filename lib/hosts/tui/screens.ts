import { oneLine } from "../../base/text.ts"
import type { LoggedEvent } from "../../log/events.ts"
import type { LiveView } from "../../render/live.ts"
import { panelProse } from "../../render/prose/markdown.ts"
import { timelineEntry } from "../../render/timeline.ts"
import type { ViewedRun } from "../../render/view.ts"
import type { Draft } from "./drafts.ts"
import type { Colours } from "./port.ts"
import { core, type Element, h, renderer, solid } from "./runtime.ts"

/* The three things that the plugin draws inside OpenCode. */

interface Scene {
  colours(): Colours
  view(): LiveView | null
}

function text(
  { colours }: Scene,
  colour: keyof Colours,
  content: string | (() => string),
  props: object = {},
): Element {
  return h("text", {
    flexShrink: 0,
    ...props,
    get fg() {
      return colours()[colour]
    },
    get content() {
      return typeof content === "string" ? content : content()
    },
  })
}

const ONE_LINE = { wrapMode: "none", height: 1 }
const BOLD = { attributes: 1 }

function boxShownWithRun(scene: Scene, props: object, ...children: Element[]): Element {
  return h(
    "box",
    {
      flexShrink: 0,
      ...props,
      get visible() {
        return scene.view() !== null
      },
    },
    ...children,
  )
}

export function statusLine(scene: Scene): Element {
  const status = text(scene, "accent", () => `${scene.view()?.status} · /moot-live`, ONE_LINE)
  return boxShownWithRun(scene, { paddingLeft: 2, paddingRight: 1, overflow: "hidden" }, status)
}

export function sidebar(scene: Scene): Element {
  const { view } = scene
  const seats = (): Element[] =>
    (view()?.seats ?? []).flatMap(({ name, model, state, busy }) => [
      text(scene, busy ? "accent" : "text", `${name}: ${state}`),
      text(scene, "muted", `  ${model}`, ONE_LINE),
    ])
  return boxShownWithRun(
    scene,
    {},
    text(scene, "text", () => `moot: ${view()?.title}`, BOLD),
    text(scene, "muted", () => [view()?.round, view()?.spent].filter(Boolean).join("\n")),
    h("box", { marginTop: 1, marginBottom: 1 }, seats),
    text(scene, "text", () => (view()?.tally ? `Tally\n  ${view()?.tally.replaceAll(" · ", "\n  ")}` : "")),
  )
}

export interface TranscriptScene extends Scene {
  run(): ViewedRun | null
  /** The replies that are still being written. */
  drafts(): Draft[]
  hint(): string
  notice(): string
  onScroller(scroller: { scrollBy(lines: number, unit?: "viewport"): void }): void
}

export function transcriptPage(scene: TranscriptScene): Element {
  const { text: plain, accent, muted } = scene.colours()
  const syntaxStyle = core.SyntaxStyle.fromStyles(
    {
      default: { fg: plain },
      "markup.strong": { fg: plain, bold: true },
      "markup.italic": { fg: plain, italic: true },
      "markup.raw": { fg: accent },
      "markup.list": { fg: muted },
    },
    renderer.useRenderer().nativeScene,
  )
  solid.onCleanup(() => syntaxStyle.destroy())

  // The bar marks what a model wrote, so that no reply can pass for a heading of ours.
  const reply = (prose: () => string, streaming: boolean): Element =>
    h(
      "box",
      { border: ["left"], borderColor: muted, paddingLeft: 1, flexShrink: 0 },
      h("markdown", {
        syntaxStyle,
        streaming,
        // As in OpenCode's own chat. The default mode indents a list's items after a block of code.
        internalBlockMode: "top-level",
        fg: plain,
        get content() {
          return panelProse(prose())
        },
      }),
    )
  const block = (...children: Element[]): Element => h("box", { marginBottom: 1, flexShrink: 0 }, ...children)
  const drawEvent = (event: LoggedEvent): Element => {
    const run = scene.run()
    const entry = run && timelineEntry(run, event)
    if (!entry) return null
    return block(
      text(scene, entry.detail ? "accent" : "muted", oneLine(entry.title), entry.detail ? BOLD : {}),
      ...(entry.detail ? [text(scene, "muted", oneLine(entry.detail))] : []),
      ...(entry.text ? [reply(() => entry.text, false)] : []),
    )
  }
  const drawDraft = (draft: Draft): Element =>
    block(text(scene, "accent", `${oneLine(draft.seat)} is writing…`, BOLD), reply(draft.text, true))
  // Events keep their identity as the run grows, so each is drawn once.
  const entries = solid.mapArray(() => scene.run()?.events ?? [], drawEvent)
  const { view } = scene
  return h(
    "box",
    {
      position: "absolute",
      top: 0,
      left: 0,
      width: "100%",
      height: "100%",
      paddingLeft: 2,
      paddingRight: 1,
      paddingTop: 1,
      paddingBottom: 1,
    },
    text(scene, "text", () => view()?.topic ?? "No runs yet. Start one with /debate.", { ...ONE_LINE, ...BOLD }),
    text(scene, "accent", () => view()?.status.replace("moot: ", "") ?? "", { ...ONE_LINE, marginBottom: 1 }),
    h(
      "scrollbox",
      { flexGrow: 1, flexBasis: 0, stickyScroll: true, stickyStart: "bottom", ref: scene.onScroller },
      h("box", { paddingRight: 1 }, entries),
      h("box", { paddingRight: 1 }, solid.mapArray(scene.drafts, drawDraft)),
    ),
    text(scene, "accent", scene.notice),
    text(scene, "muted", scene.hint, ONE_LINE),
  )
}
