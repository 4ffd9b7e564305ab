import { readFileSync, statSync } from "node:fs"
import { basename, join, resolve } from "node:path"
import { parseEnv } from "node:util"
import { LIMITS } from "../../base/limits.ts"
import type { Project } from "../../base/project.ts"
import { isRepository } from "../../base/project.ts"
import { type Source, WorkTree } from "../source.ts"

/* The secret values that this machine holds: providers' keys, and those of the project's own .env files. */

type Variables = Record<string, string | undefined>

const SECRET_VARIABLE =
  /(?:key|token|secret|pass(?:word|wd|phrase)?|pwd?|credentials?|auth|salt|dsn|webhook(?:_url)?)(?:_(?:base|base64|b64|id|value|hash|json|\d+|prod\w*|dev\w*|live|test))?$|secret|password/i
const ENV_FILE = /\.env(?:$|[._-])|^\.envrc$|^\.dev\.vars/i
/** These hold placeholders, which also stand in the docs and the tests. */
const TEMPLATE_FILE = /\.(?:example|sample|template|dist|defaults)\b/i
const ENV_GLOBS = ["*.env", "*.env[._-]*", ".envrc", ".dev.vars*"]

/** Long, and with letters and digits well mixed, unlike "claude-sonnet-4-5-20250929". */
function looksRandom(value: string): boolean {
  return /^[\w+/=-]{20,}$/.test(value) && (value.match(/[a-z]\d+(?=[a-z])/gi) ?? []).length >= 3
}

function secretsOfVariable(name: string, value: string): string[] {
  const password = /^[\w+:-]+:\/\/[^\s:/@]*:(\S+)@/.exec(value)?.[1]
  if (password) return [password]
  const isAddress = /^(?:\w+:\/\/|[.~]?\/[\w.-]+\/|\.\/|\$[{(A-Z])/.test(value) && !/dsn|webhook/i.test(name)
  return (SECRET_VARIABLE.test(name) && !isAddress) || looksRandom(value) ? value.split(/\r?\n|\\n/) : []
}

/** Hosts also take keys from the environment, and do not always show those. */
function secretsOfProcess(env: Variables): string[] {
  return Object.entries(env).flatMap(([name, value]) =>
    value && /(?:API_?KEY|ACCESS_KEY|_TOKEN|_SECRET)$/.test(name) ? [value] : [],
  )
}

function envFilesUnder(folder: string, depths: string): string[] {
  try {
    return [
      ...new Bun.Glob(`${depths}{${ENV_GLOBS}}`).scanSync({ cwd: folder, dot: true, absolute: true, onlyFiles: false }),
    ]
  } catch {
    return []
  }
}

/** Ignored folders are looked into one level deep, since they may hold a million build files. */
async function filesToCheck({ root }: Project, source: Source): Promise<string[]> {
  if (!isRepository(root)) return ["", "*/"].flatMap((depth) => envFilesUnder(root, depth))
  const found = await Promise.all([
    source.list({ path: "", globs: [] }).catch(() => []),
    source.ignoredEntries().catch(() => []),
  ])
  return found.flat().flatMap((path) => (path.endsWith("/") ? envFilesUnder(join(root, path), "") : path))
}

function secretsOfFile(path: string): string[] {
  try {
    const stat = statSync(path)
    if (!stat.isFile() || stat.size > LIMITS.settingsBytes) return []
    const variables: Variables = parseEnv(new TextDecoder().decode(readFileSync(path)))
    return Object.entries(variables).flatMap(([name, value = ""]) => secretsOfVariable(name, value))
  } catch {
    // A file that cannot be read here cannot be read for a seat either.
    return []
  }
}

export async function knownSecrets(
  project: Project,
  env: Variables,
  source: Source = new WorkTree(project.root),
): Promise<string[]> {
  const files = (await filesToCheck(project, source)).filter(
    (path) => ENV_FILE.test(basename(path)) && !TEMPLATE_FILE.test(basename(path)),
  )
  const values = [...secretsOfProcess(env), ...files.flatMap((path) => secretsOfFile(resolve(project.root, path)))]
  return [...new Set(values)].filter((value) => !value.startsWith("-----"))
}
