import { explained, writeFault } from "./database.ts"
import type { Log } from "./log.ts"
import { dropFromIndexes } from "./search-index.ts"
import { dropTextsOf } from "./texts.ts"

/** Deletes a run and the texts that only it used. Returns false if some of its text has to stay in the file for now. */
export function forgetRun(log: Log, id: string): boolean {
  const fault = writeFault(log.path)
  if (fault) throw explained(fault, log.path)
  const wordsAreGone = log.write((db) => {
    const run = log.numberOf(id)
    db.query("DELETE FROM runs WHERE n = ?").run(run)
    db.query("DELETE FROM events WHERE run = ?").run(run)
    db.query("DELETE FROM stop_requests WHERE run = ?").run(id)
    dropTextsOf(db, run)
    return dropFromIndexes(db, run)
  })
  // A log that an older version has open still has a write-ahead file.
  return log.rows<{ busy: number }>("PRAGMA wal_checkpoint(TRUNCATE)")[0]?.busy === 0 && wordsAreGone
}
