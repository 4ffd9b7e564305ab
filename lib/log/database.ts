import { Database, SQLiteError } from "bun:sqlite"
import { chmodSync, existsSync, mkdirSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { messageOf, Refusal } from "../rules/refusal.ts"
import { FORMAT } from "./events.ts"

const BUSY_MS = 15_000

const SCHEMA = `
  CREATE TABLE runs (n INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE);
  CREATE TABLE events (
    run INTEGER NOT NULL, seq INTEGER NOT NULL, at INTEGER NOT NULL, type TEXT NOT NULL, data TEXT NOT NULL,
    PRIMARY KEY (run, seq)
  );
  CREATE INDEX runs_by_chat ON events (data ->> 'chat') WHERE type = 'run.started';
  CREATE TABLE texts (id INTEGER PRIMARY KEY AUTOINCREMENT, hash BLOB NOT NULL UNIQUE, body TEXT NOT NULL);
  CREATE TABLE run_texts (run INTEGER NOT NULL, text INTEGER NOT NULL, PRIMARY KEY (run, text)) WITHOUT ROWID;
  CREATE INDEX run_texts_by_text ON run_texts (text);

  CREATE TRIGGER events_never_change BEFORE UPDATE ON events
    BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
  CREATE TRIGGER events_go_only_with_their_run BEFORE DELETE ON events WHEN EXISTS (SELECT 1 FROM runs WHERE n = OLD.run)
    BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
  CREATE TRIGGER events_are_never_replaced BEFORE INSERT ON events
    WHEN EXISTS (SELECT 1 FROM events WHERE run = NEW.run AND seq = NEW.seq)
    BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
  CREATE TRIGGER texts_never_change BEFORE UPDATE ON texts
    BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
  CREATE TRIGGER texts_stay_while_used BEFORE DELETE ON texts WHEN EXISTS (SELECT 1 FROM run_texts WHERE text = OLD.id)
    BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;

  CREATE VIRTUAL TABLE run_words USING fts5 (topic, verdict, turns, content = '', contentless_delete = 1, tokenize = 'porter unicode61');
  CREATE TABLE run_facts (run INTEGER PRIMARY KEY, facts TEXT NOT NULL);
  CREATE TABLE stale_runs (run INTEGER PRIMARY KEY);
  CREATE TRIGGER events_outdate_the_index AFTER INSERT ON events BEGIN INSERT OR IGNORE INTO stale_runs VALUES (NEW.run); END;

  CREATE TABLE stop_requests (run TEXT PRIMARY KEY, seq INTEGER NOT NULL);
  CREATE TABLE open_sessions (ticket TEXT PRIMARY KEY, host TEXT NOT NULL, owner TEXT NOT NULL);
  PRAGMA user_version = ${FORMAT};
`

export function logPath(root: string): string {
  return join(root, ".moot", "log.db")
}

/** Turns a fault of the file or the disk into words that say what to do. Other errors pass through. */
export function explained(error: unknown, path: string): unknown {
  const code = error instanceof Error && "code" in error ? String(error.code) : ""
  const said = `(${messageOf(error)})`
  if (/FULL|ENOSPC|EDQUOT|EFBIG|IOERR/.test(code)) {
    return new Refusal(
      `Cannot write the log ${path}: the disk is full or failing ${said}. Recorded turns are safe. Free some space, then resume.`,
    )
  }
  if (/READONLY|CANTOPEN|EACCES|EPERM|EROFS|EEXIST|ENOTDIR|EISDIR/.test(code)) {
    return new Refusal(
      `Cannot use the log ${path}: it or its folder is read-only or not yours ${said}. Make ${dirname(path)} a folder that you can write.`,
    )
  }
  if (/CORRUPT|NOTADB/.test(code)) return damaged(path, messageOf(error))
  if (/BUSY/.test(code)) return new Refusal(`The log ${path} is locked by another program. Close that, and try again.`)
  return error
}

export function damaged(path: string, detail: string): Refusal {
  return new Refusal(
    `The log ${path} is damaged (${detail}). It was left as it is. Move it aside to start a new one; \`sqlite3 log.db .recover\` may save its runs.`,
  )
}

function versionOf(db: Database, path: string): number {
  const version = db.query<{ user_version: number }, []>("PRAGMA user_version").get()?.user_version ?? 0
  if (version > FORMAT) {
    throw new Refusal(
      `The log ${path} has format ${version}, from a newer opencode-moot; this one reads format ${FORMAT}. Upgrade the plugin. The log was left as it is.`,
    )
  }
  return version
}

/**
 * A write-ahead log keeps its locks on `log.db-shm`. OpenCode's file finder opens that file, and a process that closes a
 * file loses all its locks on it. The next reader then empties the file under the writer, which crashes OpenCode.
 * With a rollback journal the locks are on `log.db`, which the finder skips for its extension.
 */
function leaveWal(db: Database): void {
  try {
    db.run("PRAGMA journal_mode = DELETE")
  } catch (error) {
    // Another program has the log open. A later opening makes the switch.
    if (!(error instanceof SQLiteError && error.code?.startsWith("SQLITE_BUSY"))) throw error
  }
}

function createFile(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
  writeFileSync(join(dirname(path), ".gitignore"), "*\n")
  // Only SQLite can close the file without dropping the locks of another thread that has just opened it.
  new Database(path).close()
  chmodSync(path, 0o600)
}

/** Opens the log. Without `create`, a project that has none gets an empty one in memory, and no file. */
export function openDatabase(path: string, create: boolean): Database {
  const exists = existsSync(path)
  if (!exists && create) createFile(path)
  const db = new Database(exists || create ? path : ":memory:", { strict: true })
  try {
    db.run(`PRAGMA busy_timeout = ${BUSY_MS}`)
    if (versionOf(db, path) === 0) {
      db.transaction(() => {
        if (versionOf(db, path) === 0) db.run(SCHEMA)
      }).immediate()
    }
    leaveWal(db)
    // Deleted text is overwritten, also where a page split had left a copy of it.
    db.run("PRAGMA secure_delete = ON; PRAGMA synchronous = FULL")
    return db
  } catch (error) {
    db.close()
    throw error
  }
}
