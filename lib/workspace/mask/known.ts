import { readFileSync, statSync } from "node:fs"
import { basename, join, resolve } from "node:path"
import { parseEnv } from "node:util"
import { LIMITS } from "../../base/limits.ts"
import type { Env } from "../../base/process.ts"
import { isRepository, type Project } from "../../base/project.ts"
import { listFolder } from "../paths.ts"
import { isTemplateName, secretKindOf } from "../secret-files.ts"
import { WorkTree } from "../sources/work-tree.ts"
import { findAssignedSecrets } from "./assigned.ts"
import { findByFormat } from "./formats.ts"
import { classifyName, isAddress, isPlaceholder, isStockPassword, looksLikePassword, looksRandom } from "./looks.ts"
import type { Span } from "./span.ts"

/* The secret values that this machine holds: providers' keys, and those of the project's own secret files. */

/** A value that is secret wherever it stands. One that is not certain could be an ordinary word of the code. */
export interface KnownSecret extends Pick<Span, "certainty"> {
  value: string
}

const PASSPHRASE = /^(?:\p{L}{16,}|(?=.{19})(?:\p{L}+[ -]){3,}\p{L}+)$/u

/** For a value that is given as a secret. Words and placeholders, such as "ollama" or "not-needed", must stay readable. */
function asKnownSecret(value: string): KnownSecret[] {
  if (looksRandom(value, 12) || (value.length >= 10 && looksLikePassword(value)))
    return [{ value, certainty: "certain" }]
  const isUnlikeAWord = value.length >= 7 && /[^\p{L} _.-]/u.test(value) && !/^\d{0,7}$/.test(value)
  const isSecret = (isUnlikeAWord || PASSPHRASE.test(value)) && !isPlaceholder(value) && !value.startsWith("-----")
  return isSecret ? [{ value, certainty: "likely" }] : []
}

/** A provider has accepted its key, so a long one is masked whatever it looks like. */
export function asProviderKey(value: string): KnownSecret[] {
  const known = asKnownSecret(value)
  return known.length || value.length < 12 ? known : [{ value, certainty: "possible" }]
}

function secretsOfVariable(name: string, value: string): KnownSecret[] {
  const password = /^[\w+:-]+:\/\/[^\s:/@]*:(\S+)@/.exec(value)?.[1]
  if (password) return isStockPassword(password) ? [] : asKnownSecret(password)
  const kind = classifyName(name)
  // Of a webhook's address, only the random part is secret.
  const parts = isAddress(value)
    ? value.split(/[/@?&=]/).filter((part) => looksRandom(part, 20))
    : value.split(/\r?\n|\\n/)
  if (kind === "password" || kind === "secret") return parts.flatMap(asKnownSecret)
  if (kind === "public" || isAddress(value)) return []
  return parts
    .filter((part) => /^[\w+/=.-]+$/.test(part) && looksRandom(part, 20))
    .map((part) => ({ value: part, certainty: kind === "weak" ? "certain" : "likely" }))
}

/** The secrets in the text of a file whose name says that it holds some. Any other file has none. */
export function secretsOfFile(path: string, text: string): KnownSecret[] {
  const kind = isTemplateName(basename(path)) ? undefined : secretKindOf(basename(path))
  if (kind === "variables") {
    const variables: Env = parseEnv(text.replace(/^\uFEFF/, ""))
    return Object.entries(variables).flatMap(([name, value = ""]) => secretsOfVariable(name, value))
  }
  // Rails keeps its master key as one bare line.
  if (kind === "key") return looksRandom(text.trim(), 32) ? [{ value: text.trim(), certainty: "certain" }] : []
  if (!kind) return []
  // The last field of a line of .pgpass.
  const fields = [...text.matchAll(/^(?:[^\s:#]+:){4}(\S+)/gm)].map(([, password = ""]) => password)
  const found = [...findAssignedSecrets(text), ...findByFormat(text)].map(({ id }) => id)
  return [...found, ...(kind === "login" ? fields : [])].flatMap(asKnownSecret)
}

/** Hosts also take keys from the environment, and do not always show those. */
function secretsOfProcess(env: Env): KnownSecret[] {
  return Object.entries(env).flatMap(([name, value]) =>
    value && /(?:API_?KEY|ACCESS_KEY|_TOKEN|_SECRET)$/.test(name) && !isAddress(value) ? asKnownSecret(value) : [],
  )
}

/** Ignored folders are looked into one level deep, since they may hold a million build files. */
async function listOwnFiles({ root }: Project, source: WorkTree): Promise<string[]> {
  if (!isRepository(root)) return listFolder(root).flatMap((path) => [path, ...listFolder(path)])
  const [listed, ignored] = await Promise.all([
    source.list({ path: "", globs: [] }).catch((): string[] => []),
    source.ignoredEntries().catch((): string[] => []),
  ])
  // A store that git does not ignore is part of the code.
  const open = listed.filter((path) => path.endsWith("/") || (secretKindOf(basename(path)) ?? "store") !== "store")
  return [...open, ...ignored].flatMap((path) => (path.endsWith("/") ? listFolder(join(root, path)) : path))
}

function readSecrets(path: string): KnownSecret[] {
  try {
    const stat = statSync(path)
    return stat.isFile() && stat.size <= LIMITS.settingsBytes ? secretsOfFile(path, readFileSync(path, "utf8")) : []
  } catch {
    // A file that cannot be read here cannot be read for a seat either.
    return []
  }
}

export async function knownSecrets(
  project: Project,
  env: Env,
  source = new WorkTree(project.root),
): Promise<KnownSecret[]> {
  const named = (await listOwnFiles(project, source)).filter((path) => secretKindOf(basename(path)))
  const files = new Set(named.map((path) => resolve(project.root, path)))
  return [...secretsOfProcess(env), ...[...files].flatMap(readSecrets)]
}
