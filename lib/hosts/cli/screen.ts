import { createPaint, type Paint } from "../../render/paint.ts"

/** Longer lines are hard to read. */
const WIDEST = 120

export const isTerminal = (stream: NodeJS.WriteStream): boolean => stream.isTTY === true && process.env.TERM !== "dumb"

export const paint: Paint = createPaint(!process.env.NO_COLOR)

/** Markdown is rendered for a terminal, and left as it is for a pipe or a file. */
export async function formatForStream(stream: NodeJS.WriteStream, markdown: string): Promise<string> {
  if (!isTerminal(stream) || !markdown) return markdown
  const { terminalLines } = await import("../../render/prose/terminal.ts")
  const gap = markdown.startsWith("\n") ? "\n" : ""
  return `${gap}${terminalLines(markdown, Math.min(stream.columns || 80, WIDEST), paint).join("\n")}\n`
}
