import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join, resolve } from "node:path"

export const REPO = resolve(import.meta.dir, "../..")

/** Made at its first use, since a process that a test kills cannot remove it. */
let base = null
const undo = []

export function onCleanUp(step) {
  undo.push(step)
}

export async function cleanUp() {
  for (const step of undo.splice(0).reverse()) await step()
  if (base) rmSync(base, { recursive: true, force: true, maxRetries: 3 })
}

export function write(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name)
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(
      path,
      typeof content === "string" || content instanceof Uint8Array ? content : JSON.stringify(content, null, 2),
    )
  }
  return folder
}

export function scratch(files = {}, name = "p") {
  base ??= realpathSync(mkdtempSync(join(tmpdir(), "moot-test-")))
  return write(mkdtempSync(join(base, `${name}-`)), files)
}

export function git(folder, ...args) {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
  const done = Bun.spawnSync(["git", ...identity, "-c", "maintenance.auto=false", ...args], { cwd: folder })
  if (!done.success) throw new Error(done.stderr.toString())
  return done.stdout.toString()
}

export function commitAll(folder) {
  git(folder, "init", "-q", "-b", "main")
  git(folder, "add", "-A")
  git(folder, "commit", "-q", "--allow-empty", "-m", "commit")
  return folder
}

export async function until(condition, what = String(condition), ms = 30_000) {
  for (const deadline = Date.now() + ms; Date.now() < deadline;) {
    const askedAt = performance.now()
    const value = await condition()
    if (value) return value
    // A condition that starts a process or asks a server would otherwise take the CPU from what it waits for.
    await Bun.sleep(Math.min(100, 10 + 20 * (performance.now() - askedAt)))
  }
  throw new Error(`Gave up waiting for ${what}`)
}
