import type { Database } from "bun:sqlite"
import { memoised } from "../base/memoised.ts"

/* Long strings are stored once, by hash. An event holds a NUL and the text's id in their place. */

const REFERENCE = "\u0000"
const INLINE_CHARS = 64

function store(db: Database, run: number, text: string): number {
  const hash = new Bun.CryptoHasher("sha256").update(text).digest()
  const id =
    db.query<{ id: number }, [Buffer]>("SELECT id FROM texts WHERE hash = ?").get(hash)?.id ??
    Number(db.query("INSERT INTO texts (hash, body) VALUES (?, ?)").run(hash, text.toWellFormed()).lastInsertRowid)
  db.query("INSERT OR IGNORE INTO run_texts VALUES (?, ?)").run(run, id)
  return id
}

/** Builds the encoder for one transaction of one run. */
export function encoder(db: Database, run: number): (data: object) => string {
  const refer = memoised((text: string) => REFERENCE + store(db, run, text))
  return (data) =>
    JSON.stringify(data, (_, value: unknown) => {
      if (typeof value !== "string" || (value.length <= INLINE_CHARS && !value.startsWith(REFERENCE))) return value
      return refer(value)
    })
}

/** Builds a decoder that reads each text once, so that an attachment in fifty prompts is in memory once. */
export function decoder(db: Database): (data: string) => object {
  const select = db.query<{ body: string }, [number]>("SELECT body FROM texts WHERE id = ?")
  const load = memoised((id: string): string => {
    const body = select.get(Number(id))?.body
    if (body === undefined) throw new SyntaxError(`text ${id} is missing`)
    return body
  })
  const resolve = (_: string, value: unknown): unknown =>
    typeof value === "string" && value.startsWith(REFERENCE) ? load(value.slice(1)) : value
  return (data) => JSON.parse(data, resolve)
}

export function dropTextsOf(db: Database, run: number): void {
  const used = db.query<{ text: number }, [number]>("SELECT text FROM run_texts WHERE run = ?").all(run)
  db.query("DELETE FROM run_texts WHERE run = ?").run(run)
  const drop = db.query("DELETE FROM texts WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM run_texts WHERE text = ?1)")
  for (const { text } of used) drop.run(text)
}
