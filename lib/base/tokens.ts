/** Errs high for prose and is close for code and Chinese, so that a prompt sized by it fits. */
const BYTES_PER_TOKEN = 3
/** Room for the system prompt, the seat's brief and the tool definitions. */
const OVERHEAD_TOKENS = 1500

export const HISTORY_TOKENS = { small: 8_000, balanced: 32_000, large: 128_000 } as const

export function tokensOf(texts: string | readonly string[]): number {
  const bytes = [texts].flat().reduce((sum, text) => sum + Buffer.byteLength(text), 0)
  return Math.ceil(bytes / BYTES_PER_TOKEN)
}

/** The input tokens that a model takes while leaving room for its answer. A context of 0 means unknown. */
export function inputWindow(limit: { context: number; input?: number | undefined; output: number }): number {
  const context = limit.context || 128_000
  const answer = Math.min(limit.output || 32_000, 32_000, Math.floor(context / 4))
  return Math.min(limit.input || context, context - answer)
}

/** The tokens left in `window` beside `fixed`. Below zero, `fixed` itself does not fit. */
export function roomBeside(window: number, fixed: readonly string[]): number {
  return window - OVERHEAD_TOKENS - tokensOf(fixed)
}

/** Cuts the middle out of a text that is over `tokens`, and says so there. Conclusions and ballots stand at the end. */
export function clip(text: string, tokens: number): string {
  if (tokensOf(text) <= tokens) return text
  const bytes = Buffer.from(text)
  const half = Math.max(0, Math.floor((tokens * BYTES_PER_TOKEN - 60) / 2))
  const cut = `\n[${bytes.length - 2 * half} bytes left out to fit]\n`
  return bytes.toString("utf8", 0, half) + cut + bytes.toString("utf8", bytes.length - half)
}

/** How many of the last items fit in `tokens`. */
export function newestThatFit<T>(items: readonly T[], tokens: number, size: (item: T) => number): number {
  let left = tokens
  const firstLeftOut = items.findLastIndex((item) => {
    left -= size(item)
    return left < 0
  })
  return items.length - 1 - firstLeftOut
}

/** Splits items, in order, into groups of at most `tokens`. An item that is larger stands alone. */
export function pack<T>(items: readonly T[], tokens: number, size: (item: T) => number): T[][] {
  const groups: T[][] = []
  let left = 0
  for (const item of items) {
    const needed = size(item)
    if (needed > left || groups.length === 0) {
      groups.push([])
      left = tokens
    }
    groups.at(-1)?.push(item)
    left -= needed
  }
  return groups
}

export const chunk = <T>(items: readonly T[], count: number): T[][] => pack(items, count, () => 1)

/** Providers scale an image down to about this. */
const IMAGE_TOKENS = 1600

export function imageTokens(images: readonly unknown[] = []): number {
  return images.length * IMAGE_TOKENS
}
