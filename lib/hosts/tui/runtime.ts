/*
 * OpenCode's own Solid and OpenTUI. An installed package cannot import them by their public names on every host and
 * from every kind of install, but these ids always answer. There is no JSX: it would not be compiled once installed.
 */

export type Element = unknown

interface Solid {
  createSignal<T>(value: T, options?: { equals: false }): [() => T, (value: T) => void]
  createMemo<T>(compute: () => T): () => T
  mapArray<T>(list: () => readonly T[], draw: (item: T) => Element): () => Element[]
  onCleanup(undo: () => void): void
}

interface Renderer {
  createElement(type: string): Element
  spread(element: Element, props: object): void
  /** Only OpenCode 2 has a scene, and needs it named as the owner of native objects. */
  useRenderer(): { nativeScene?: unknown }
  createComponent<Props>(component: (props: Props) => Element, props: Props): Element
}

interface Core {
  SyntaxStyle: { fromStyles(styles: Record<string, object>, owner: unknown): { destroy(): void } }
}

const hosted = <Module>(name: string): Promise<Module> => import(`opentui:runtime-module:${encodeURIComponent(name)}`)

export const [solid, renderer, core] = await Promise.all([
  hosted<Solid>("solid-js"),
  hosted<Renderer>("@opentui/solid"),
  hosted<Core>("@opentui/core"),
])

/** An element. A getter among its props, or a function among its children, is live. */
export function h(type: string, props: object, ...children: Element[]): Element {
  const element = renderer.createElement(type)
  renderer.spread(element, children.length ? Object.assign(props, { children }) : props)
  return element
}
