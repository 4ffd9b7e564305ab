import { closeSync, openSync, readSync } from "node:fs"
import { basename, extname } from "node:path"
import { secretKindOf } from "../../../workspace/secret-files.ts"

/* The only files that a review may leave out and still be complete: lock files, binary assets and secret files. */

const LOCK_FILES = new Set(
  `package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb deno.lock cargo.lock go.sum go.work.sum
  poetry.lock pipfile.lock uv.lock pdm.lock pixi.lock conda-lock.yml gemfile.lock composer.lock mix.lock rebar.lock flake.lock
  pubspec.lock podfile.lock package.resolved cartfile.resolved packages.lock.json paket.lock gradle.lockfile conan.lock
  chart.lock .terraform.lock.hcl renv.lock shard.lock stack.yaml.lock module.bazel.lock`.split(/\s+/),
)

const ASSET =
  /\.(?:a?png|jpe?g|gif|webp|avif|heic|bmp|tiff?|ico|icns|psd|ttf|ttc|otf|woff2?|eot|mp[34]|m4[av]|wav|ogg|opus|flac|aac|webm|mov|avi|mkv|pdf|docx|xlsx|pptx|od[tsp]|glb|bin|dat|db|sqlite3?|parquet|npy|zip|gz)$/i
/** A script, or a program for Linux, Windows, WebAssembly or macOS. */
const PROGRAM_START = /^(?:#!|.ELF|MZ|.asm|\xcf\xfa\xed\xfe|\xca\xfe\xba\xbe)/s
/** Git looks at as much to tell text from binary. */
export const HEAD_BYTES = 8000

/** Only comments and lines such as `export NAME=value`. */
const ASSIGNMENT = /^\s*(?:#.*|(?:export )?[A-Z_][A-Z\d_]* ?=.*)?\s*$/

export function headOf(path: string): Buffer {
  const file = openSync(path, "r")
  try {
    const head = Buffer.alloc(HEAD_BYTES)
    return head.subarray(0, readSync(file, head))
  } finally {
    closeSync(file)
  }
}

export function isLockFile(path: string): boolean {
  return LOCK_FILES.has(basename(path).toLowerCase())
}

export const isAssetName = (path: string): boolean => ASSET.test(path)

/** Gives the start of a file, or null for one that is gone. */
export type Head = () => Buffer | null

/** A name alone proves nothing: a script can be called logo.png. */
export function isBinaryAsset(path: string, start: Head): boolean {
  if (!isAssetName(path)) return false
  const head = start()?.toString("latin1") ?? null
  return (
    head === null ||
    ((head.includes("\0") || /^(?:%PDF|\x89PNG|\xff\xd8|GIF8)/.test(head)) && !PROGRAM_START.test(head))
  )
}

/** A file that holds nothing but secrets, unlike `deploy.env.yml` or `.env.js`, which only share their name. */
export function isSecretFile(path: string, start: Head): boolean {
  const name = basename(path)
  const kind = secretKindOf(name)
  if (kind === "login" || /\.env$|(?:^|\/)\.(?:aws\/credentials|kube\/config)$/i.test(path)) return true
  // "id_rsa.js" is code.
  if (kind === "key") return !name.includes(".") || secretKindOf(`a${extname(name)}`) === "key"
  if (kind !== "variables" || !name.startsWith(".")) return false
  const lines = new TextDecoder().decode(start() ?? undefined).split("\n")
  return lines.every((line) => ASSIGNMENT.test(line))
}
