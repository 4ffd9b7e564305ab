/** Seeded text of a given length, from a vocabulary in which a few words are common and most are rare. */
export function prose(seed, chars) {
  let state = Number(Bun.hash.xxHash32(String(seed))) || 1
  let text = ""
  while (text.length < chars) {
    state ^= state << 13
    state ^= state >>> 17
    state ^= state << 5
    const rank = Math.floor(20_000 ** ((state >>> 0) / 2 ** 32))
    text += `${(rank * 7919).toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit])}${state % 19 ? " " : ". "}`
  }
  return text.slice(0, chars)
}

/** The same in lines, as a file has it. A read tool cuts a very long line. */
export const proseFile = (seed, length) => prose(seed, length).replace(/(.{70,}?) /g, "$1\n")
