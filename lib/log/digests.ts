import type { RunState } from "./fold.ts"
import type { Log } from "./log.ts"

/*
 * The index behind `search` and `stats`: a digest of each run. A trigger marks a run stale at every append, so the
 * index is brought up to date from the events whenever it is read. Marking every run stale rebuilds it.
 */

export interface Digest {
  topic: string
  verdict: string
  turns: string
  facts: object
}

const BATCH = 200

/** Chinese and Japanese have no spaces, so each character is a token, and a word is a phrase of them. */
function spaced(text: string): string {
  return text.replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu, " $& ")
}

/** Digests the stale runs, or only the one named. */
export function refresh(log: Log, digestOf: (state: RunState) => Digest, only: string | null = null): void {
  const STALE = `SELECT n, id FROM stale_runs CROSS JOIN runs ON n = run WHERE ?1 IS NULL OR id = ?1 LIMIT ${BATCH}`
  const stale = (): { n: number; id: string }[] =>
    log.use((db) => db.query<{ n: number; id: string }, [string | null]>(STALE).all(only))
  for (let more = stale().length > 0; more; ) {
    more = log.write((db) => {
      const runs = stale()
      for (const { n, id } of runs) {
        const { topic, verdict, turns, facts } = digestOf(log.read(id))
        db.query("INSERT OR REPLACE INTO run_words (rowid, topic, verdict, turns) VALUES (?, ?, ?, ?)").run(
          n,
          spaced(topic),
          spaced(verdict),
          spaced(turns),
        )
        db.query("INSERT OR REPLACE INTO run_facts VALUES (?, ?)").run(n, JSON.stringify(facts))
        db.query("DELETE FROM stale_runs WHERE run = ?").run(n)
      }
      return runs.length === BATCH
    })
  }
}

/** Run ids, best first. Each term is quoted, so nothing that a user types is query syntax. */
export function matching(log: Log, terms: readonly string[], joiner: "AND" | "OR", limit: number): string[] {
  const query = terms.map((term) => `"${spaced(term).replace(/["\0]/g, " ")}"`).join(` ${joiner} `)
  const sql = `SELECT id FROM (
      SELECT rowid AS hit, bm25(run_words, 8, 3, 1) AS score FROM run_words WHERE run_words MATCH ? ORDER BY score, hit DESC LIMIT ?
    ) CROSS JOIN runs ON n = hit ORDER BY score, hit DESC`
  return log.use((db) => db.query<{ id: string }, [string, number]>(sql).all(query, limit)).map(({ id }) => id)
}

export function allFacts(log: Log): unknown[] {
  return log
    .use((db) => db.query<{ facts: string }, []>("SELECT facts FROM run_facts").all())
    .map(({ facts }) => JSON.parse(facts))
}
