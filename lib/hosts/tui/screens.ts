import type { LiveView, Passage } from "../../render/live.ts"
import { transcriptOf } from "../../render/live.ts"
import { panelProse } from "../../render/prose/markdown.ts"
import type { ViewedRun } from "../../render/view.ts"
import type { Colours } from "./port.ts"
import { core, type Element, h, renderer, solid } from "./runtime.ts"

/* The three things that the plugin draws inside OpenCode. */

export interface Scene {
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

function shownWith(scene: Scene, props: object, ...children: Element[]): Element {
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
  return shownWith(
    scene,
    { paddingLeft: 2, paddingRight: 1, overflow: "hidden" },
    text(scene, "accent", () => `${scene.view()?.status} · /moot-live`, ONE_LINE),
  )
}

export function sidebar(scene: Scene): Element {
  const { view } = scene
  const seats = (): Element[] =>
    (view()?.seats ?? []).flatMap(({ name, model, state, busy }) => [
      text(scene, busy ? "accent" : "text", `${name}: ${state}`),
      text(scene, "muted", `  ${model}`, ONE_LINE),
    ])
  return shownWith(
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
  drafts(): { title: string; prose(): string }[]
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
  const passage = ({ title, detail, prose }: Passage): Element =>
    block(
      text(scene, detail ? "accent" : "muted", title, detail ? BOLD : {}),
      ...(detail ? [text(scene, "muted", detail)] : []),
      ...(prose ? [reply(() => prose, false)] : []),
    )

  // Passages keep their identity as the run grows, so each is drawn once.
  const read = solid.createMemo<{ id?: string | undefined; events: number; passages: Passage[] }>((before) => {
    const run = scene.run()
    const kept = before && before.id === run?.id ? before : { events: 0, passages: [] }
    return {
      id: run?.id,
      events: run?.events.length ?? 0,
      passages: [...kept.passages, ...(run ? transcriptOf(run, kept.events) : [])],
    }
  })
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
      h(
        "box",
        { paddingRight: 1 },
        solid.mapArray(() => read().passages, passage),
      ),
      h(
        "box",
        { paddingRight: 1 },
        solid.mapArray(scene.drafts, ({ title, prose }) =>
          block(text(scene, "accent", title, BOLD), reply(prose, true)),
        ),
      ),
    ),
    text(scene, "accent", scene.notice),
    text(scene, "muted", scene.hint, ONE_LINE),
  )
}
