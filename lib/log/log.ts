import type { Database } from "bun:sqlite"
import * as v from "valibot"
import { messageOf, Refusal } from "../rules/refusal.ts"
import { damaged, explained, logPath, openDatabase } from "./database.ts"
import { Event, type Stamped } from "./events.ts"
import { fold, type RunState } from "./fold.ts"
import { decoder, dropTextsOf, encoder } from "./texts.ts"

/** Another process appended to the run first, so this one must write and pay no more. */
export class Overtaken extends Refusal {}

interface Row {
  seq: number
  at: number
  type: string
  data: string
}

/** A project's event log. */
export class Log {
  readonly path: string
  readonly #db: Database

  constructor(root: string, { create = false } = {}) {
    this.path = logPath(root)
    try {
      this.#db = openDatabase(this.path, create)
    } catch (error) {
      throw explained(error, this.path)
    }
  }

  [Symbol.dispose](): void {
    this.#db.close()
  }

  /** For the modules of this folder, which hold all the SQL. */
  use<T>(work: (db: Database) => T): T {
    try {
      return work(this.#db)
    } catch (error) {
      throw explained(error, this.path)
    }
  }

  /** Takes the write lock first: a read that turns into a write would fail at once instead of waiting. */
  write<T>(work: (db: Database) => T): T {
    return this.use((db) => db.transaction(work).immediate(db))
  }

  /** Appends all of `events` or none. They must follow the run's last event, and a first event creates the run. */
  append(id: string, events: readonly Stamped[]): void {
    this.write((db) => {
      if (events[0]?.seq === 1) db.query("INSERT OR IGNORE INTO runs (id) VALUES (?)").run(id)
      const run = this.#number(id)
      if (this.lastSeq(id) + 1 !== events[0]?.seq) throw new Overtaken(`Another process has taken up run ${id}.`)
      const encode = encoder(db, run)
      const insert = db.query("INSERT INTO events VALUES (?, ?, ?, ?, ?)")
      for (const { seq, at, type, ...data } of events) insert.run(run, seq, at, type, encode(data))
    })
  }

  lastSeq(id: string): number {
    const sql = "SELECT max(seq) AS seq FROM events WHERE run = (SELECT n FROM runs WHERE id = ?)"
    return this.use((db) => db.query<{ seq: number | null }, [string]>(sql).get(id)?.seq ?? 0)
  }

  events(id: string, after = 0): Stamped[] {
    return this.use((db) => {
      const decode = decoder(db)
      const sql = "SELECT seq, at, type, data FROM events WHERE run = ? AND seq > ? ORDER BY seq"
      const rows = db.query<Row, [number, number]>(sql).all(this.#number(id), after)
      return rows.map(({ seq, at, type, data }, index) => {
        try {
          if (seq !== after + index + 1) throw new SyntaxError("the event before it is missing")
          return { seq, at, ...v.parse(Event, { ...decode(data), type }) }
        } catch (error) {
          throw damaged(this.path, `event ${seq} of run ${id}: ${messageOf(error)}`)
        }
      })
    })
  }

  /** The run that `name` stands for: an id, a unique prefix, or `last`. */
  read(name: string): RunState {
    const id = this.#resolve(name)
    return fold(id, this.events(id))
  }

  /** Run ids, newest first. */
  ids(limit = -1): string[] {
    const sql = "SELECT id FROM runs ORDER BY n DESC LIMIT ?"
    return this.use((db) => db.query<{ id: string }, [number]>(sql).all(limit)).map(({ id }) => id)
  }

  /** The runs that have not finished, newest first. */
  unfinished(): string[] {
    const sql = `SELECT id FROM runs
      WHERE (SELECT type FROM events WHERE run = n ORDER BY seq DESC LIMIT 1) != 'run.finished' ORDER BY n DESC`
    return this.use((db) => db.query<{ id: string }, []>(sql).all()).map(({ id }) => id)
  }

  /** Changes whenever another connection has written. Asking costs next to nothing. */
  version(): number {
    return this.use((db) => db.query<{ data_version: number }, []>("PRAGMA data_version").get()?.data_version ?? 0)
  }

  /** The run that was last appended to. */
  lastActive(): string | undefined {
    const sql = "SELECT id FROM runs WHERE n = (SELECT run FROM events ORDER BY rowid DESC LIMIT 1)"
    return this.use((db) => db.query<{ id: string }, []>(sql).get()?.id)
  }

  /** The runs of one protocol, newest first. */
  ofProtocol(protocol: string): string[] {
    const sql =
      "SELECT id FROM runs CROSS JOIN events ON run = n AND seq = 1 WHERE data ->> '$.input.protocol' = ? ORDER BY n DESC"
    return this.use((db) => db.query<{ id: string }, [string]>(sql).all(protocol)).map(({ id }) => id)
  }

  /** The runs of one protocol that a chat has started. */
  startedIn(chat: string, protocol: string): string[] {
    const sql = `SELECT id FROM events JOIN runs ON n = run
      WHERE type = 'run.started' AND data ->> 'chat' = ? AND data ->> '$.input.protocol' = ?`
    return this.use((db) => db.query<{ id: string }, [string, string]>(sql).all(chat, protocol)).map(({ id }) => id)
  }

  /** Deletes a run and the texts that only it used. Returns false if a reader kept old pages in the WAL file. */
  forget(id: string): boolean {
    this.write((db) => {
      const run = this.#number(id)
      db.query("DELETE FROM runs WHERE n = ?").run(run)
      db.query("DELETE FROM events WHERE run = ?").run(run)
      db.query("DELETE FROM stop_requests WHERE run = ?").run(id)
      for (const index of ["run_words", "run_facts", "stale_runs"])
        db.query(`DELETE FROM ${index} WHERE rowid = ?`).run(run)
      // Until its segments are merged, the word index only marks a run as deleted, and keeps its words.
      db.run("INSERT INTO run_words (run_words) VALUES ('optimize')")
      dropTextsOf(db, run)
    })
    return this.use((db) => db.query<{ busy: number }, []>("PRAGMA wal_checkpoint(TRUNCATE)").get()?.busy === 0)
  }

  /** SQLite's own findings about the file; none if it is sound. */
  faults(): string[] {
    const rows = this.use((db) => db.query<{ quick_check: string }, []>("PRAGMA quick_check(3)").all())
    return rows.map((row) => row.quick_check).filter((finding) => finding !== "ok")
  }

  #number(id: string): number {
    const run = this.#db.query<{ n: number }, [string]>("SELECT n FROM runs WHERE id = ?").get(id)
    if (!run) throw new Refusal(`Run ${id} is not in the log.`)
    return run.n
  }

  #resolve(name: string): string {
    const sql = "SELECT id FROM runs WHERE id >= ?1 AND id < ?1 || '~' ORDER BY id LIMIT 10"
    const ids =
      name === "last"
        ? this.ids(1)
        : this.use((db) => db.query<{ id: string }, [string]>(sql).all(name.toLowerCase())).map(({ id }) => id)
    const [first] = ids
    if (!first) {
      const hint = name === "last" ? "Start one with /debate." : `None begins with "${name}"; \`moot list\` shows them.`
      throw new Refusal(`No such run in ${this.path}. ${hint}`)
    }
    if (ids.length > 1 && first !== name) throw new Refusal(`"${name}" could be any of these runs: ${ids.join(", ")}.`)
    return first
  }
}
