import * as v from "valibot"
import { Owner } from "./events.ts"
import type { Log } from "./log.ts"
import { isAlive } from "./owner.ts"

/* Notes between processes. They are no part of a run's history, so no export, import or fork carries them. */

/** Asks the process that holds a run to pause it. `seq` dates the request, so that it cannot stop a later resume. */
export function requestStop(log: Log, id: string, seq: number): void {
  log.write((db) => db.query("INSERT OR REPLACE INTO stop_requests VALUES (?, ?)").run(id, seq))
}

export function stopRequested(log: Log, id: string, since: number): boolean {
  return log.rows("SELECT 1 FROM stop_requests WHERE run = ? AND seq >= ?", id, since).length > 0
}

export function noteSession(log: Log, sessionKey: string, host: string, owner: Owner): void {
  const sql = "INSERT OR REPLACE INTO open_sessions VALUES (?, ?, ?)"
  log.write((db) => db.query(sql).run(sessionKey, host, JSON.stringify(owner)))
}

export function dropSessions(log: Log, sessionKeys: readonly string[]): void {
  const sql = "DELETE FROM open_sessions WHERE ticket IN (SELECT value FROM json_each(?))"
  if (sessionKeys.length) log.write((db) => db.query(sql).run(JSON.stringify(sessionKeys)))
}

/** The keys of the seats' sessions on `host` whose process died before it could remove them. */
export function abandonedSessions(log: Log, host: string): string[] {
  const open = log.rows<{ ticket: string; owner: string }>("SELECT * FROM open_sessions WHERE host = ?", host)
  return open.filter(({ owner }) => !isAlive(v.parse(Owner, JSON.parse(owner)))).map(({ ticket }) => ticket)
}
