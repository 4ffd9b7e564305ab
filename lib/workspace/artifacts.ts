import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs"
import { dirname, extname, join, resolve } from "node:path"
import * as v from "valibot"
import { slug } from "../base/names.ts"
import { messageOf, Refusal } from "../base/refusal.ts"
import { pathFault, realPath, within } from "./paths.ts"
import { replaceFiles } from "./write.ts"

export interface Artifacts {
  files: ReadonlyMap<string, string>
  /** Merged into the folder's manifest. */
  manifest: object
  /** Matches the files of earlier runs that would mislead beside these. */
  outdates?: RegExp | undefined
}

const MANIFEST = "manifest.json"
const Manifest = v.pipe(
  v.string(),
  v.parseJson(),
  v.looseObject({ files: v.record(v.string(), v.string()), checksum: v.string() }),
)

const checksumOf = (text: string | Buffer): string => Bun.SHA256.hash(text, "hex").slice(0, 16)

/** The real path of a place that this plugin may write: inside the project, and none of its guarded folders. */
function writable(root: string, path: string): string {
  const real = realPath(resolve(root, path))
  const fault =
    real === root ? "it is the project itself" : pathFault({ root, directory: root, rules: [], hidden: [] }, real)
  if (fault)
    throw new Refusal(`Cannot write the run's files to ${path}: ${fault}.  Name another folder in your settings.`)
  return real
}

/** Makes a new folder for a run, and gives its path from the root. Creating it is what keeps two runs apart. */
export function reserveFolder(root: string, outputDir: string, topic: string): string {
  const now = new Date()
  const day = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10)
  const first = join(writable(root, outputDir), `${day}-${slug(topic) || "run"}`)
  for (let count = 1; ; count++) {
    const folder = count === 1 ? first : `${first}-${count}`
    try {
      mkdirSync(dirname(folder), { recursive: true })
      mkdirSync(folder)
      return within(root, folder) ?? folder
    } catch (error) {
      if (!existsSync(folder)) throw new Refusal(`Cannot create ${folder}: ${messageOf(error)}`)
    }
  }
}

function freeName(path: string): string {
  const extension = extname(path)
  for (let count = 1; ; count++) {
    const name = `${path.slice(0, path.length - extension.length)}.edited-${count}${extension}`
    if (!existsSync(name)) return name
  }
}

/**
 * Writes a run's files. The manifest holds a hash of each as it was last written, so a file that differs was edited,
 * and its text is kept under another name before it is replaced. Returns those names.
 */
export function writeArtifacts(root: string, folder: string, artifacts: Artifacts): string[] {
  const { files, manifest: facts, outdates } = artifacts
  const base = writable(root, folder)
  const pathOf = (name: string): string => {
    const path = realPath(join(base, name))
    if (!within(base, path)) throw new Refusal(`Cannot write ${name}: it leads out of ${folder}.`)
    return path
  }
  const onDisk = (name: string): Buffer | null => (existsSync(pathOf(name)) ? readFileSync(pathOf(name)) : null)
  const sealed = (content: object): string =>
    `${JSON.stringify({ ...content, checksum: checksumOf(JSON.stringify(content)) }, null, 2)}\n`

  const oldText = onDisk(MANIFEST)?.toString() ?? ""
  const parsed = v.safeParse(Manifest, oldText)
  const { checksum: _, ...old } = parsed.success ? JSON.parse(oldText) : { checksum: "" }
  const written: Record<string, string> = {
    ...(parsed.success ? parsed.output.files : {}),
    [MANIFEST]: checksumOf(sealed(old)),
  }
  const outdated = Object.keys(written).filter((name) => outdates?.test(name) && !files.has(name))
  const hashes = {
    ...written,
    ...Object.fromEntries([...files].map(([name, text]) => [name, checksumOf(text)])),
    ...Object.fromEntries([...outdated, MANIFEST].map((name) => [name, undefined])),
  }

  const writes: [string, string | { bytes: Buffer }][] = []
  const kept: string[] = []
  const keepIfEdited = (name: string, present: Buffer | null): void => {
    if (!present || checksumOf(present) === written[name]) return
    const copy = freeName(pathOf(name))
    writes.push([copy, { bytes: present }])
    kept.push(within(root, copy) ?? copy)
  }
  for (const [name, text] of [...files, [MANIFEST, sealed({ ...old, ...facts, files: hashes })] as const]) {
    const present = onDisk(name)
    if (present && [written[name], checksumOf(present)].includes(checksumOf(text))) continue
    keepIfEdited(name, present)
    writes.push([pathOf(name), text])
  }
  for (const name of outdated) keepIfEdited(name, onDisk(name))
  replaceFiles(writes)
  for (const name of outdated) rmSync(pathOf(name), { force: true })
  return kept
}

/** Such as "2027-01-02-topic/plans/a.md". */
const RUN_FILE = /^\d{4}-\d\d-\d\d-[^/]+\/.+\.(?:md|json|txt|patch)$/

/** Whether `path` is a file that a run wrote into `folder`. Both are from the project's root. */
export function isRunFile(root: string, folder: string, path: string): boolean {
  return RUN_FILE.test(within(resolve(root, folder), join(root, path)) ?? "")
}
