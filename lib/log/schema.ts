import type { Database } from "bun:sqlite"

/* The log's tables, as the steps that make them. A new log takes every step, so it is the same as one that was migrated. */

const APPEND_ONLY = "BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END"

const FORMAT_1 = `
  CREATE TABLE runs (n INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE);
  CREATE TABLE events (
    run INTEGER NOT NULL, seq INTEGER NOT NULL, at INTEGER NOT NULL, type TEXT NOT NULL, data TEXT NOT NULL,
    PRIMARY KEY (run, seq)
  );
  CREATE TABLE texts (id INTEGER PRIMARY KEY AUTOINCREMENT, hash BLOB NOT NULL UNIQUE, body TEXT NOT NULL);
  CREATE TABLE run_texts (run INTEGER NOT NULL, text INTEGER NOT NULL, PRIMARY KEY (run, text)) WITHOUT ROWID;
  CREATE INDEX run_texts_by_text ON run_texts (text);

  CREATE TRIGGER events_never_change BEFORE UPDATE ON events ${APPEND_ONLY};
  CREATE TRIGGER events_go_only_with_their_run BEFORE DELETE ON events
    WHEN EXISTS (SELECT 1 FROM runs WHERE n = OLD.run) ${APPEND_ONLY};
  CREATE TRIGGER events_are_never_replaced BEFORE INSERT ON events
    WHEN EXISTS (SELECT 1 FROM events WHERE run = NEW.run AND seq = NEW.seq) ${APPEND_ONLY};
  CREATE TRIGGER texts_never_change BEFORE UPDATE ON texts ${APPEND_ONLY};
  CREATE TRIGGER texts_stay_while_used BEFORE DELETE ON texts
    WHEN EXISTS (SELECT 1 FROM run_texts WHERE text = OLD.id) ${APPEND_ONLY};

  CREATE TABLE run_facts (run INTEGER PRIMARY KEY, facts TEXT NOT NULL);
  CREATE TABLE stale_runs (run INTEGER PRIMARY KEY);
  CREATE TRIGGER events_outdate_the_index AFTER INSERT ON events BEGIN INSERT OR IGNORE INTO stale_runs VALUES (NEW.run); END;

  CREATE TABLE stop_requests (run TEXT PRIMARY KEY, seq INTEGER NOT NULL);
  CREATE TABLE open_sessions (ticket TEXT PRIMARY KEY, host TEXT NOT NULL, owner TEXT NOT NULL);
`

const fromFirstEvent = (path: string): string =>
  `(SELECT json_extract(data, '${path}') FROM events WHERE run = n AND seq = 1 AND json_valid(data))`
const DESCRIBE_RUNS = `UPDATE runs SET protocol = ${fromFirstEvent("$.input.protocol")}, chat = ${fromFirstEvent("$.chat")}`

/** Runs are found without parsing their events, and the index of words is kept apart from that of facts. */
const FORMAT_2 = `
  DROP INDEX IF EXISTS runs_by_chat;
  ALTER TABLE runs ADD COLUMN protocol TEXT;
  ALTER TABLE runs ADD COLUMN chat TEXT;
  ${DESCRIBE_RUNS};
  CREATE INDEX runs_by_protocol ON runs (protocol, chat);
  CREATE TRIGGER first_event_describes_its_run AFTER INSERT ON events WHEN NEW.seq = 1
    BEGIN ${DESCRIBE_RUNS} WHERE n = NEW.run; END;

  CREATE TABLE unsearchable_runs (run INTEGER PRIMARY KEY);
  INSERT INTO unsearchable_runs SELECT run FROM stale_runs;
  CREATE TRIGGER events_outdate_the_words AFTER INSERT ON events
    BEGIN INSERT OR IGNORE INTO unsearchable_runs VALUES (NEW.run); END;
  DELETE FROM run_facts;
  INSERT OR IGNORE INTO stale_runs SELECT n FROM runs;
`

const MIGRATIONS = [FORMAT_1, FORMAT_2]

/** The log's `user_version`, and the `format` of an exported run. */
export const FORMAT = MIGRATIONS.length

export function formatOf(db: Database): number {
  return db.query<{ user_version: number }, []>("PRAGMA user_version").get()?.user_version ?? 0
}

/** Takes each missing step in one transaction. Of two processes that start together, the second finds it done. */
export function migrate(db: Database, migrations: readonly string[] = MIGRATIONS): void {
  const takeNextStep = db.transaction(() => {
    const format = formatOf(db)
    const step = migrations[format]
    if (step !== undefined) db.run(`${step}; PRAGMA user_version = ${format + 1}`)
  })
  while (formatOf(db) < migrations.length) takeNextStep.immediate()
}
