import { applyEdits, createScanner, findNodeAtLocation, modify, parseTree } from "jsonc-parser"
import { type Path, parseJsonc, readSettingsText, valueAt } from "./jsonc.ts"

export type SettingEdit = [path: Path, value: unknown]

const STYLE = { formattingOptions: { insertSpaces: true, tabSize: 2 } }

/** The library would take the neighbours' comments away with the element. */
function withoutElement(source: string, path: Path, index: number): string {
  const tree = parseTree(source)
  const elements = (tree && findNodeAtLocation(tree, path)?.children) ?? []
  const [previous, element] = [elements[index - 1], elements[index]]
  if (!element) return source
  const commaAfter = ({ offset, length }: { offset: number; length: number }): number | undefined => {
    const scanner = createScanner(source, true)
    scanner.setPosition(offset + length)
    scanner.scan()
    return source[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined
  }
  const comma = commaAfter(element) ?? (previous && commaAfter(previous))
  const indent = /\r?\n[ \t]*$/.exec(source.slice(0, element.offset))?.[0].length ?? 0
  const alone = /^,?[ \t]*\r?\n/.test(source.slice(element.offset + element.length)) ? indent : 0
  const cut = { offset: element.offset - alone, length: element.length + alone, content: "" }
  return applyEdits(source, comma === undefined ? [cut] : [cut, { offset: comma, length: 1, content: "" }])
}

/** Lists change element by element, which keeps the comments inside them. */
function withList(source: string, path: Path, before: unknown[], after: unknown[]): string {
  const idOf = (entry: unknown): unknown => valueAt(entry, ["model"]) ?? entry
  let text = source
  const kept = [...before]
  for (let index = kept.length - 1; index >= 0; index--) {
    if (after.some((entry) => idOf(entry) === idOf(kept[index]))) continue
    text = withoutElement(text, path, index)
    kept.splice(index, 1)
  }
  for (; kept.length > after.length; kept.pop()) text = withoutElement(text, path, kept.length - 1)
  for (const [index, entry] of after.entries()) {
    if (JSON.stringify(kept[index]) === JSON.stringify(entry)) continue
    text = applyEdits(text, modify(text, [...path, index], entry, { ...STYLE, isArrayInsertion: index >= kept.length }))
  }
  return text
}

/** The text of a settings file after `changes`, with its comments and other keys as they were. */
export function edited(file: string, changes: readonly SettingEdit[]): string {
  return changes.reduce((source, [path, value]) => {
    const before = valueAt(parseJsonc(file, source).value, path)
    if (Array.isArray(before) && Array.isArray(value)) return withList(source, path, before, value)
    return applyEdits(source, modify(source, path, value, STYLE))
  }, readSettingsText(file) || "{}\n")
}
