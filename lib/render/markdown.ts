import { oneLine, withoutControls } from "../base/text.ts"
import type { Block } from "./blocks.ts"
import {
  blockQuote,
  chatLine,
  chatProse,
  codeBlock,
  commentLine,
  commentProse,
  escapeBlockStart,
  fileLine,
  fileProse,
  tableText,
} from "./prose/markdown.ts"

interface Medium {
  line(text: string): string
  prose(markdown: string): string
  /** Whether it can fold a part away. */
  folds: boolean
}

const CHAT: Medium = { line: chatLine, prose: chatProse, folds: false }
/** The quote marks what a model wrote, so that no reply can pass for words of ours. */
const FILE: Medium = {
  line: (text) => fileLine(text),
  prose: (markdown) => blockQuote(fileProse(markdown)),
  folds: true,
}

const COMMENT: Medium = { line: commentLine, prose: (markdown) => blockQuote(commentProse(markdown)), folds: true }

function blockText(block: Block, medium: Medium, before?: Block): string {
  const paragraph = (text: string): string => escapeBlockStart(medium.line(text))
  switch (block.kind) {
    case "heading":
      return `${"#".repeat(block.level)} ${medium.line(block.text)}`
    case "line":
      return paragraph(block.text)
    case "prose":
      return medium.prose(block.text)
    case "list": {
      // With the same bullet, our list would continue one that a model's text ends in.
      const bullet = before?.kind === "prose" && /^- /m.test(before.text) ? "*" : "-"
      return block.items.map((item) => `${bullet} ${paragraph(item)}`).join("\n")
    }
    case "fold":
      if (!medium.folds) return paragraph(`${block.text}, in the exports and \`--json\``)
      return `<details><summary>${Bun.escapeHTML(oneLine(block.text))}</summary>\n\n${render(block.body, medium)}\n</details>`
    case "table":
      return tableText(
        block.head.map(medium.line),
        block.rows.map((row) => row.map(({ text }) => medium.line(text))),
      )
    case "code":
      return codeBlock(block.language, withoutControls(block.text).trimEnd())
    case "plot":
      return ""
  }
}

function render(blocks: readonly Block[], medium: Medium): string {
  const texts = blocks.map((block, index) => blockText(block, medium, blocks[index - 1]))
  return `${texts.filter(Boolean).join("\n\n")}\n`
}

/** For a chat or a pipe, where a verdict should arrive as it was written. */
export function toChat(blocks: readonly Block[]): string {
  return render(blocks, CHAT)
}

/** For a file that others will open in a browser. */
export function toMarkdown(blocks: readonly Block[]): string {
  return render(blocks, FILE)
}

/** GitHub takes a long run of backticks for no delimiter, which would let out the code that it was to hold. */
export const asCommentText = (text: string): string => text.replace(/`{21,}/g, "`".repeat(20))

/** For a comment on GitHub. */
export function toComment(blocks: readonly Block[]): string {
  return render(
    JSON.parse(JSON.stringify(blocks), (_, value: unknown) =>
      typeof value === "string" ? asCommentText(withoutControls(value)) : value,
    ),
    COMMENT,
  )
}
