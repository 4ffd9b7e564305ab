import { type Database, SQLiteError } from "bun:sqlite"
import type { Log } from "./log.ts"

/*
 * The indexes behind `search` and `stats`. A trigger marks a run stale in both at every append, and each is brought up
 * to date from the events when it is read.
 */

export interface Words {
  topic: string
  verdict: string
  turns: string
}

type Indexer = (db: Database, n: number, id: string) => boolean

const BATCH = 200
const WORDS_TABLE = `CREATE VIRTUAL TABLE IF NOT EXISTS run_words
  USING fts5 (topic, verdict, turns, content = '', contentless_delete = 1, tokenize = 'porter unicode61')`

/** The table of words needs SQLite 3.43. It is made on first use, so that nothing else depends on it. */
function hasWords(db: Database): boolean {
  try {
    db.run(WORDS_TABLE)
    db.query("SELECT 1 FROM run_words LIMIT 0").all()
    return true
  } catch (error) {
    if (error instanceof SQLiteError && error.errno === 1) return false
    throw error
  }
}

/** Chinese and Japanese have no spaces, so each character is a token, and a word is a phrase of them. */
function spaced(text: string): string {
  return text.replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu, " $& ")
}

/** Calls `index` for each run in the table `stale`, or only the one named. One that it cannot index stays there. */
function refresh(log: Log, stale: string, only: string | null, index: Indexer): void {
  const sql = `SELECT n, id FROM ${stale} CROSS JOIN runs ON n = run WHERE run > ?2 AND (?1 IS NULL OR id = ?1) ORDER BY run LIMIT ${BATCH}`
  for (let after = 0; ;) {
    const runs = log.rows<{ n: number; id: string }>(sql, only, after)
    if (runs.length === 0) return
    log.write((db) => {
      const isStale = db.query(`SELECT 1 FROM ${stale} WHERE run = ?`)
      for (const { n, id } of runs)
        if (isStale.get(n) && index(db, n, id)) db.query(`DELETE FROM ${stale} WHERE run = ?`).run(n)
    })
    after = runs.at(-1)?.n ?? after
  }
}

/** Returns false where this SQLite cannot search. */
export function refreshWords(log: Log, wordsOf: (id: string) => Words | null, only: string | null = null): boolean {
  if (!log.use(hasWords)) return false
  refresh(log, "unsearchable_runs", only, (db, n, id) => {
    const words = wordsOf(id)
    const sql = "INSERT OR REPLACE INTO run_words (rowid, topic, verdict, turns) VALUES (?, ?, ?, ?)"
    if (words) db.query(sql).run(n, spaced(words.topic), spaced(words.verdict), spaced(words.turns))
    return words !== null
  })
  return true
}

export function refreshFacts(log: Log, factsOf: (id: string) => object | null, only: string | null = null): void {
  refresh(log, "stale_runs", only, (db, n, id) => {
    const facts = factsOf(id)
    if (facts) db.query("INSERT OR REPLACE INTO run_facts VALUES (?, ?)").run(n, JSON.stringify(facts))
    return facts !== null
  })
}

/** Returns false if the run's words stay, in a table that this SQLite cannot open. */
export function dropFromIndexes(db: Database, run: number): boolean {
  for (const table of ["run_facts", "stale_runs", "unsearchable_runs"])
    db.query(`DELETE FROM ${table} WHERE run = ?`).run(run)
  if (!hasWords(db)) return db.query("SELECT 1 FROM sqlite_master WHERE name = 'run_words'").get() === null
  db.query("DELETE FROM run_words WHERE rowid = ?").run(run)
  // Until its segments are merged, the table only marks a run as deleted, and keeps its words.
  db.run("INSERT INTO run_words (run_words) VALUES ('optimize')")
  return true
}

/** Run ids, best first. Each term is quoted, so nothing that a user types is query syntax. */
export function matching(log: Log, terms: readonly string[], joiner: "AND" | "OR", limit: number): string[] {
  const query = terms.map((term) => `"${spaced(term).replace(/["\0]/g, " ")}"`).join(` ${joiner} `)
  const sql = `SELECT id FROM (
      SELECT rowid AS hit, bm25(run_words, 8, 3, 1) AS score FROM run_words WHERE run_words MATCH ? ORDER BY score, hit DESC LIMIT ?
    ) CROSS JOIN runs ON n = hit ORDER BY score, hit DESC`
  return log.rows<{ id: string }>(sql, query, limit).map(({ id }) => id)
}

export function allFacts(log: Log): unknown[] {
  return log.rows<{ facts: string }>("SELECT facts FROM run_facts").map(({ facts }) => JSON.parse(facts))
}
