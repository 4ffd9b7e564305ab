const SLUG_CHARS = 48

/** Letters and digits of any script, joined by hyphens: safe as a file name everywhere, and never a path. */
export function slug(text: string): string {
  const plain = text.slice(0, 1000).normalize("NFKC").toLowerCase()
  const words = plain.match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu) ?? []
  return [...words.join("-")].slice(0, SLUG_CHARS).join("").replace(/-$/, "")
}

/** Numbers the names that repeat, or that are in `taken`. */
export function distinct(names: readonly string[], taken: readonly string[] = []): string[] {
  const used = new Set(taken)
  return names.map((name) => {
    let free = name
    for (let count = 2; used.has(free); count++) free = `${name}-${count}`
    used.add(free)
    return free
  })
}

/** A model's name without the provider. */
export function shortName(id: string): string {
  return id.slice(id.lastIndexOf("/") + 1)
}

/** A name without case, and without the marks between its words, which people most often get wrong. */
export const bareName = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "")

/** The file stem of each model. */
export function stemsOf(models: readonly string[]): string[] {
  const stems = models.map((id) => slug(shortName(id)) || "model")
  return distinct(stems, ["judge"])
}

/** A, B, … Z, AA, AB, … */
export function letterAt(index: number): string {
  return (index >= 26 ? letterAt(Math.floor(index / 26) - 1) : "") + String.fromCharCode(65 + (index % 26))
}
