import { chmodSync, lstatSync, mkdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs"
import { basename, dirname, join, relative } from "node:path"
import { clearWayTo, copyFolder } from "../copy/folders.ts"
import { listFolder, within } from "../paths.ts"
import type { Backend, Layout } from "./backend.ts"

/*
 * The sandbox on Linux. It starts from nothing, and lists what is there. The copy stands at the project's own path,
 * since an editable install would otherwise run the user's own files.
 */

/** The process has a session of its own already. Another would take the sandbox out of the group that a stop ends. */
const ISOLATION = ["--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev"]
const SYSTEM = /^\/(?:usr|s?bin|lib\w*)$/
const SYSTEM_SETTINGS =
  /^\/etc\/(?:hosts|passwd|group|alternatives|ld\.so\..*|localtime|nsswitch\.conf|os-release|mime\.types|java-.*|python3.*)$/
/** Beside these lie private keys and logins. */
const INNER_SETTINGS = ["/etc/ssl/certs", "/etc/ssl/openssl.cnf", "/etc/maven/m2.conf", "/etc/maven/logging"]
/** Where a folder of packages stands when it cannot be overlaid. Node looks for a package's own dependencies by this name. */
const PACKAGES = ".installed/node_modules"

/** `writes` is the folder that takes what a command writes under `target`. */
interface Mount {
  flags: string[]
  target: string
  writes?: string
}

const readOnly = (source: string, target = source): Mount => ({ flags: ["--ro-bind-try", source], target })

function writable(folder: string, target: string): Mount {
  mkdirSync(folder, { recursive: true })
  return { flags: ["--bind", folder], target, writes: folder }
}

function overlay(source: string, folder: string, target: string): Mount {
  const work = `${folder}.work`
  for (const each of [folder, work]) mkdirSync(each, { recursive: true })
  return { flags: ["--overlay-src", source, "--overlay", folder, work], target, writes: folder }
}

function listSystem(): Mount[] {
  const settings = [...listFolder("/etc").filter((path) => SYSTEM_SETTINGS.test(path)), ...INNER_SETTINGS]
  const programs = listFolder("/")
    .filter((path) => SYSTEM.test(path))
    .map((path) =>
      lstatSync(path).isSymbolicLink() ? { flags: ["--symlink", readlinkSync(path)], target: path } : readOnly(path),
    )
  return [...programs, ...settings.map((path) => readOnly(path))]
}

/** Tools write their caches into `node_modules`, so it is a folder of the copy's own, with a link to each package. */
function linkPackages(source: string, folder: string, way = PACKAGES): void {
  mkdirSync(folder, { recursive: true })
  for (const path of listFolder(source)) {
    const name = basename(path)
    // A link to one of the project's own packages has to lead into the copy.
    if (lstatSync(path).isSymbolicLink()) symlinkSync(readlinkSync(path), join(folder, name))
    else if (/^(?:@|\.bin$)/.test(name)) linkPackages(path, join(folder, name), `../${way}/${name}`)
    else symlinkSync(`${way}/${name}`, join(folder, name))
  }
}

/** Before overlays, in bubblewrap 0.11, the files are copied, dependencies are read-only, and builds start cold. */
async function mountCopy({ root, base, dependencies, closed }: Layout, files: string): Promise<Mount[]> {
  await copyFolder(base, files)
  const installed = dependencies
    .filter(({ kind }) => kind !== "build")
    .map(({ place, source, kind }) => {
      if (kind !== "node") return readOnly(source, join(root, place))
      linkPackages(source, join(files, place))
      for (const { path } of closed) if (dirname(path) === join(root, place)) rmSync(join(files, relative(root, path)))
      return readOnly(source, join(root, place, PACKAGES))
    })
  return [writable(files, root), ...installed]
}

function mountOverlays({ root, base, dependencies, goCache, env }: Layout, files: string): Mount[] {
  const lower = [
    ...dependencies.map(({ place, source }) => ({ source, target: join(root, place) })),
    ...(goCache ? [{ source: goCache, target: join(env.HOME ?? "", ".cache/go-build") }] : []),
  ]
  return [
    overlay(base, files, root),
    ...lower.map(({ source, target }, index) => overlay(source, `${files}-${index}`, target)),
  ]
}

/** Where a closed path of the layout stands among these mounts. */
function locate(path: string, mounts: readonly Mount[]): string {
  const packages = mounts.find(
    ({ target }) => target.endsWith(PACKAGES) && path.startsWith(target.slice(0, -PACKAGES.length)),
  )
  return packages ? join(packages.target, path.slice(packages.target.length - PACKAGES.length)) : path
}

/** A command can leave a link where the next has a mount, and bubblewrap before 0.12 would follow it out of the copy. */
function clearMountPoints(mounts: readonly Mount[]): void {
  for (const [index, { target, flags }] of mounts.entries()) {
    const holder = mounts.findLast((other, at) => at < index && target.startsWith(`${other.target}/`))
    if (!holder?.writes || flags[0] === "--symlink") continue
    chmodSync(holder.writes, 0o700)
    clearWayTo(holder.writes, relative(holder.target, target), true)
  }
}

export function bubblewrap(program: string, hasOverlays: boolean): Backend {
  return async (layout, own) => {
    const { root, shown, closed, env } = layout
    const files = join(own, "files")
    const project = hasOverlays ? mountOverlays(layout, files) : await mountCopy(layout, files)
    const isBuilt = (path: string): boolean =>
      layout.dependencies.some(({ place, kind }) => kind === "build" && within(join(root, place), path) !== null)
    const covers = closed
      .filter(({ path }) => hasOverlays || !isBuilt(path))
      .map(({ path, isFolder }, index) =>
        isFolder
          ? writable(join(own, `empty-${index}`), locate(path, project))
          : readOnly("/dev/null", locate(path, project)),
      )
    const scratch = ["/tmp", "/dev/shm", env.HOME ?? "/tmp"].map((target, index) =>
      writable(join(own, `scratch-${index}`), target),
    )
    const programs = shown.filter(
      (path) => !SYSTEM.test(/^\/[^/]*/.exec(path)?.[0] ?? "") || within(root, path) !== null,
    )
    // A mount hides what was mounted below it before, so the outer ones go first.
    const mounts = [...listSystem(), ...scratch, ...programs.map((path) => readOnly(path)), ...project, ...covers].sort(
      (a, b) => a.target.length - b.target.length,
    )
    const flags = mounts.flatMap((mount) => [...mount.flags, mount.target])
    const sealed = ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", root]
    return {
      isOverlay: hasOverlays,
      async wrap(script) {
        clearMountPoints(mounts)
        return {
          command: [program, ...ISOLATION, ...flags, ...sealed, "bash", "-c", script],
          cwd: own,
          env: { ...env, TMPDIR: "/tmp" },
        }
      },
    }
  }
}
