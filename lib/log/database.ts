import { Database, SQLiteError } from "bun:sqlite"
import { accessSync, chmodSync, constants, copyFileSync, existsSync, mkdirSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { messageOf, Refusal } from "../base/refusal.ts"
import { TemporaryFolder } from "../base/temporary-folder.ts"
import { FORMAT, formatOf, migrate } from "./schema.ts"

const BUSY_MS = 15_000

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

function damaged(path: string, detail: string): Refusal {
  return new Refusal(
    `The log ${path} is damaged (${detail}). It was left as it is. Move it aside to start a new one; \`sqlite3 log.db .recover\` may save its runs.`,
  )
}

function refuseNewer(db: Database, path: string): void {
  const format = formatOf(db)
  if (format <= FORMAT) return
  throw new Refusal(
    `The log ${path} has format ${format}, from a newer opencode-moot; this one reads format ${FORMAT}. Upgrade the plugin. The log was left as it is.`,
  )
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

/** Why this process cannot write the log, or nothing if it can. */
export function writeFault(path: string): unknown {
  try {
    for (const part of [path, dirname(path)]) accessSync(part, constants.W_OK)
    return undefined
  } catch (error) {
    return error
  }
}

function connect(file: string, path: string): Database {
  const db = new Database(file, { strict: true })
  try {
    db.run(`PRAGMA busy_timeout = ${BUSY_MS}`)
    refuseNewer(db, path)
    leaveWal(db)
    // Deleted text is overwritten, also where a page split had left a copy of it.
    db.run("PRAGMA secure_delete = ON; PRAGMA synchronous = FULL")
    migrate(db)
    return db
  } catch (error) {
    db.close()
    throw error
  }
}

export interface Connection extends Disposable {
  db: Database
}

/** Reading may need to migrate the log or update its index, so a log that cannot be written is read from a copy. */
function connectToCopy(path: string): Connection {
  using owned = new DisposableStack()
  const copy = join(owned.use(new TemporaryFolder()).path, "log.db")
  for (const suffix of ["", "-wal", "-journal"].filter((each) => existsSync(path + each))) {
    copyFileSync(path + suffix, copy + suffix, constants.COPYFILE_FICLONE)
    chmodSync(copy + suffix, 0o600)
  }
  const db = owned.use(connect(copy, path))
  return Object.assign(owned.move(), { db })
}

/** Opens the log. Without `create`, a project that has none gets an empty one in memory, and no file. */
export function openDatabase(path: string, create: boolean): Connection {
  if (create && !existsSync(path)) createFile(path)
  const exists = existsSync(path)
  const fault = exists && writeFault(path)
  if (fault && create) throw fault
  if (fault) return connectToCopy(path)
  const db = connect(exists ? path : ":memory:", path)
  return { db, [Symbol.dispose]: () => db.close() }
}
