import { type Database, SQLiteError } from "bun:sqlite"
import { statSync } from "node:fs"
import { messageOf, Refusal } from "../base/refusal.ts"
import { check } from "../base/schema.ts"
import { type Connection, explained, logPath, openDatabase } from "./database.ts"
import { type LoggedEvent, RunEvent, Timestamp } from "./events.ts"
import { UnreadableRun } from "./fold.ts"
import { decoder, encoder } from "./texts.ts"

/** Another process appended to the run first, so this one must write and pay no more. */
export class Overtaken extends Refusal {}

interface EventRow {
  seq: number
  at: number
  type: string
  data: string
}

/** A project's event log. It stores envelopes, and knows no protocol. */
export class Log {
  readonly path: string
  #connection: Connection
  #inode: number | undefined
  readonly #create: boolean
  /** How often the file was found deleted or replaced, as `git clean` does, and was opened anew. */
  reopenings = 0

  /** Pass `create` to write. It fails at once where that cannot be done. */
  constructor(root: string, { create = false } = {}) {
    this.path = logPath(root)
    this.#create = create
    this.#connection = this.#open()
  }

  #open(): Connection {
    try {
      const connection = openDatabase(this.path, this.#create)
      this.#inode = this.#inodeOnDisk()
      return connection
    } catch (error) {
      throw explained(error, this.path)
    }
  }

  #inodeOnDisk(): number | undefined {
    return statSync(this.path, { throwIfNoEntry: false })?.ino
  }

  reopenIfRemoved(): void {
    if (this.#inodeOnDisk() === this.#inode) return
    const old = this.#connection
    this.#connection = this.#open()
    this.reopenings++
    old[Symbol.dispose]()
  }

  [Symbol.dispose](): void {
    this.#connection[Symbol.dispose]()
  }

  /** For the modules of this folder, which hold all the SQL. */
  use<T>(work: (db: Database) => T): T {
    try {
      return work(this.#connection.db)
    } catch (error) {
      throw explained(error, this.path)
    }
  }

  rows<Row>(sql: string, ...values: (string | number | null)[]): Row[] {
    return this.use((db) => db.query<Row, typeof values>(sql).all(...values))
  }

  /** Takes the write lock first: a read that turns into a write would fail at once instead of waiting. */
  write<T>(work: (db: Database) => T): T {
    if (!this.#connection.db.inTransaction) this.reopenIfRemoved()
    return this.use((db) => db.transaction(work).immediate(db))
  }

  /** Appends all of `events` or none. They must follow the run's last event, and a first event creates the run. */
  append(id: string, events: readonly LoggedEvent[]): void {
    this.write((db) => {
      if (events[0]?.seq === 1) db.query("INSERT OR IGNORE INTO runs (id) VALUES (?)").run(id)
      const run = this.numberOf(id)
      if (this.lastSeq(id) + 1 !== events[0]?.seq) throw new Overtaken(`Another process has taken up run ${id}.`)
      const encode = encoder(db, run)
      const insert = db.query("INSERT INTO events VALUES (?, ?, ?, ?, ?)")
      for (const { seq, at, type, ...data } of events) insert.run(run, seq, at, type, encode(data))
    })
  }

  lastSeq(id: string): number {
    const sql = "SELECT max(seq) AS seq FROM events WHERE run = (SELECT n FROM runs WHERE id = ?)"
    return this.rows<{ seq: number | null }>(sql, id)[0]?.seq ?? 0
  }

  events(id: string, after = 0): LoggedEvent[] {
    const read = (db: Database): LoggedEvent[] => {
      const decode = decoder(db)
      const sql = "SELECT seq, at, type, data FROM events WHERE run = ? AND seq > ? ORDER BY seq"
      const run = this.numberOf(id)
      let seq = after + 1
      try {
        const rows = db.query<EventRow, [number, number]>(sql).all(run, after)
        return rows.map((row) => {
          if (row.seq !== seq) throw new Error("it is missing")
          const event = check(RunEvent, { ...decode(row.data), type: row.type }, "it is not in a known form")
          return { seq: seq++, at: check(Timestamp, row.at, "its time"), ...event }
        })
      } catch (error) {
        if (error instanceof SQLiteError && !error.code?.startsWith("SQLITE_CORRUPT")) throw error
        throw new UnreadableRun(id, `event ${seq}: ${messageOf(error)}`)
      }
    }
    // One transaction takes the file's lock once, for all the texts.
    return this.use((db) => db.transaction(read)(db))
  }

  #ids(sql: string, ...values: (string | number | null)[]): string[] {
    return this.rows<{ id: string }>(sql, ...values).map(({ id }) => id)
  }

  /** Run ids, newest first. */
  ids(limit = -1): string[] {
    return this.#ids("SELECT id FROM runs ORDER BY n DESC LIMIT ?", limit)
  }

  /** The runs that began at this time or later, newest first. A fork begins with its own first event. */
  startedSince(at: number): string[] {
    const sql = `SELECT id FROM runs WHERE EXISTS
      (SELECT 1 FROM events WHERE run = n AND type IN ('run.started', 'run.forked') AND at >= ?) ORDER BY n DESC`
    return this.#ids(sql, at)
  }

  /** The runs that have not finished, newest first. */
  unfinished(): string[] {
    const sql = `SELECT id FROM runs
      WHERE (SELECT type FROM events WHERE run = n ORDER BY seq DESC LIMIT 1) != 'run.finished' ORDER BY n DESC`
    return this.#ids(sql)
  }

  /** Changes whenever another connection has written. Asking costs next to nothing. */
  version(): number {
    return this.rows<{ data_version: number }>("PRAGMA data_version")[0]?.data_version ?? 0
  }

  /** The run that was last appended to. */
  lastActive(): string | undefined {
    const sql = "SELECT id FROM runs WHERE n = (SELECT run FROM events ORDER BY rowid DESC LIMIT 1)"
    return this.#ids(sql)[0]
  }

  /** The runs of one protocol, newest first. With `chat`, only those that began in it. */
  ofProtocol(protocol: string, chat: string | null = null): string[] {
    const sql = "SELECT id FROM runs WHERE protocol = ?1 AND (?2 IS NULL OR chat = ?2) ORDER BY n DESC"
    return this.#ids(sql, protocol, chat)
  }

  /** The runs whose input has this short value in this field, newest first. */
  startedWith(field: string, value: string): string[] {
    const sql = `SELECT id FROM runs CROSS JOIN events ON run = n AND seq = 1
      WHERE json_valid(data) AND json_extract(data, '$.input.' || ?) = ? ORDER BY n DESC`
    return this.#ids(sql, field, value)
  }

  /** The decision that each of a protocol's latest runs made under `key`, newest first. It must hold only short texts. */
  decisionsUnder(protocol: string, key: string, limit: number): { run: string; decision: unknown }[] {
    const sql = `SELECT id, json_extract(data, '$.decision') AS json
      FROM (SELECT n, id FROM runs WHERE protocol = ?1 ORDER BY n DESC LIMIT ?3) CROSS JOIN events ON run = n
      WHERE type = 'decision.made' AND json_valid(data) AND json_extract(data, '$.key') = ?2 ORDER BY n DESC`
    const rows = this.rows<{ id: string; json: string }>(sql, protocol, key, limit)
    return rows.map(({ id, json }) => ({ run: id, decision: JSON.parse(json) }))
  }

  /** The runs that began in one chat, newest first. */
  ofChat(chat: string): string[] {
    return this.#ids("SELECT id FROM runs WHERE chat = ? ORDER BY n DESC", chat)
  }

  /** SQLite's own findings about the file; none if it is sound. */
  faults(): string[] {
    const rows = this.rows<{ quick_check: string }>("PRAGMA quick_check(3)")
    return rows.map((row) => row.quick_check).filter((finding) => finding !== "ok")
  }

  /** The key of a run in the other tables. */
  numberOf(id: string): number {
    const run = this.#connection.db.query<{ n: number }, [string]>("SELECT n FROM runs WHERE id = ?").get(id)
    if (!run) throw new Refusal(`Run ${id} is not in the log.`)
    return run.n
  }

  /** The id that `name` stands for: an id, a unique prefix, or `last`. */
  resolve(name: string): string {
    const sql = "SELECT id FROM runs WHERE id >= ?1 AND id < ?1 || '~' ORDER BY id LIMIT 10"
    const ids = name === "last" ? this.ids(1) : this.#ids(sql, name.toLowerCase())
    const [first] = ids
    if (!first) {
      const hint = name === "last" ? "Start one with /debate." : `None begins with "${name}"; \`moot list\` shows them.`
      throw new Refusal(`No such run in ${this.path}. ${hint}`)
    }
    if (ids.length > 1 && first !== name) throw new Refusal(`"${name}" could be any of these runs: ${ids.join(", ")}.`)
    return first
  }
}
