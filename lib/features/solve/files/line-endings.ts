/** Undefined where a text has both kinds, or no line ending at all. */
function findEnding(bytes: Buffer | null): string | undefined {
  const endings = new Set(bytes?.includes(0) ? [] : bytes?.toString("latin1").match(/\r?\n/g))
  return endings.size === 1 ? [...endings][0] : undefined
}

/** Git may store a text with other line endings than it has on disk. This converts `bytes` as `from` relates to `to`. */
export function convertLineEndings(bytes: Buffer, from: Buffer | null, to: Buffer | null): Buffer {
  const [had, wanted] = [findEnding(from), findEnding(to)]
  if (!had || !wanted || had === wanted || bytes.includes(0)) return bytes
  return Buffer.from(bytes.toString("latin1").replace(/\r?\n/g, wanted), "latin1")
}
