import { fstatSync } from "node:fs"
import { setTimeout } from "node:timers/promises"
import { LIMITS } from "../../base/limits.ts"
import { Refusal } from "../../base/refusal.ts"

/** How long an input that nobody asked for may stay silent. A program that starts `moot` often leaves one open. */
const PATIENCE_MS = { pipe: 5000, socket: 200 }

/**
 * What was piped into this process. Null if nothing was.
 * `onLate` is called if something comes after the wait for it has ended.
 */
export async function readPiped(isAskedFor: boolean, onLate: () => void): Promise<Buffer | null> {
  const stat = fstatSync(0)
  if (!isAskedFor && stat.isCharacterDevice()) return null
  const input: AsyncIterator<Buffer> = process.stdin[Symbol.asyncIterator]()
  const first = input.next()
  if (!isAskedFor && !stat.isFile()) {
    const silence = setTimeout(stat.isFIFO() ? PATIENCE_MS.pipe : PATIENCE_MS.socket, null, { ref: false })
    if ((await Promise.race([first, silence])) === null) {
      if (stat.isFIFO())
        process.stderr.write("moot: Going on without standard input, which is silent. `--file -` waits for it.\n")
      void first.then(({ done }) => done || onLate())
      // An input that stays open must not keep this process alive.
      process.stdin.unref()
      return null
    }
  }
  const chunks: Uint8Array[] = []
  for (let size = 0, next = await first; !next.done; next = await input.next()) {
    chunks.push(next.value)
    size += next.value.length
    if (size > LIMITS.fileBytes)
      throw new Refusal(`Cannot attach standard input: it is over the limit of ${LIMITS.fileBytes / 1024} KiB a file.`)
  }
  const bytes = Buffer.concat(chunks)
  return bytes.toString().trim() ? bytes : null
}
