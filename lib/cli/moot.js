#!/usr/bin/env node
// What npm links as `moot`, since its Windows shim cannot start a shell script. It does what `moot` beside it does.
import { spawnSync } from "node:child_process"
import { existsSync } from "node:fs"
import { delimiter, join } from "node:path"

const beside = (name) => join(import.meta.dirname, name)
const given = process.argv.slice(2)
if (process.platform !== "win32") process.execve?.("/bin/sh", ["sh", beside("moot"), ...given])

// npm's own shims for these are scripts too, so their programs are looked for behind them.
const BUN = ["bun.exe", "node_modules/bun/bin/bun.exe", "bun"]
const OPENCODE = [
  "opencode.exe",
  "opencode2.exe",
  "node_modules/opencode-ai/bin/opencode.exe",
  "node_modules/@opencode/cli/bin/opencode.exe",
  "opencode",
  "opencode2",
]
const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean)
const find = (names) =>
  names
    .filter((name) => process.platform !== "win32" || name.endsWith(".exe"))
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find((path) => existsSync(path))

const bun = find(BUN)
const opencode = process.env.MOOT_OPENCODE || find(OPENCODE)
if (!bun && !opencode) {
  process.stderr.write("moot needs Bun or OpenCode on the PATH.\n")
  process.exit(2)
}
// Ctrl-C reaches the child too, which pauses its run before it ends.
process.on("SIGINT", () => {})
const args = ["--no-env-file", "--no-install", `--config=${beside("bunfig.toml")}`, beside("main.ts"), ...given]
const env = { ...process.env, ...(opencode && { MOOT_OPENCODE: opencode }), ...(bun ? {} : { BUN_BE_BUN: "1" }) }
const { status, error } = spawnSync(bun ?? opencode, args, { stdio: "inherit", env })
if (error) process.stderr.write(`moot: ${error.message}\n`)
process.exit(status ?? 2)
