const hasCrlf = (bytes: Buffer): boolean => bytes.includes("\r\n")

/** Git may store a text with other line endings than it has on disk. This converts `bytes` as `from` relates to `to`. */
export function convertLineEndings(bytes: Buffer, from: Buffer | null, to: Buffer | null): Buffer {
  if (!from || !to || hasCrlf(from) === hasCrlf(to) || [bytes, from, to].some((each) => each.includes(0))) return bytes
  return Buffer.from(bytes.toString("latin1").replace(/\r?\n/g, hasCrlf(to) ? "\r\n" : "\n"), "latin1")
}
