import { cpSync, existsSync, readFileSync, symlinkSync } from "node:fs"
import { dirname, join } from "node:path"
import { BINARIES, isolatedEnv } from "./opencode.ts"
import { commitAll, git, onCleanUp, REPO, scratch, write } from "./scratch.ts"
import { start } from "./shell.ts"

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"))
const lock = readJson(join(REPO, "package-lock.json"))

/** The folders of the packages that an install brings along. */
export const RUNTIME_PACKAGES = Object.entries(lock.packages).flatMap(([folder, { dev, devOptional, optional }]) =>
  folder && !dev && !devOptional && !optional ? [join(REPO, folder)] : [],
)

export async function succeed(command, options) {
  const { out, err, code } = await start(command, options)
  if (code !== 0) throw new Error(`${command.join(" ")} gave ${code}:\n${out}${err}`)
  return out
}

function once(make) {
  let made = null
  return () => {
    made ??= make()
    return made
  }
}

/** A registry on loopback that serves those packages from this checkout's own install. */
const registry = once(() => {
  const packages = RUNTIME_PACKAGES.map((folder) => ({ folder, manifest: readJson(join(folder, "package.json")) }))
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch(request) {
      const [name, file] = decodeURIComponent(new URL(request.url).pathname.slice(1)).split("/-/")
      const found = packages.filter(({ manifest }) => manifest.name === name)
      if (!found.length) return new Response("{}", { status: 404 })
      if (file) {
        const { folder } = found.find(({ manifest }) => file.endsWith(`${manifest.version}.tgz`))
        return new Response(
          Bun.spawnSync(["tar", "czf", "-", "--exclude=node_modules", "-C", dirname(folder), folder.split("/").at(-1)])
            .stdout,
        )
      }
      const versions = found.map(({ manifest }) => [
        manifest.version,
        { ...manifest, dist: { tarball: `${server.url}${name}/-/${manifest.version}.tgz` } },
      ])
      return Response.json({ name, "dist-tags": { latest: versions[0][0] }, versions: Object.fromEntries(versions) })
    },
  })
  onCleanUp(() => server.stop(true))
  return server.url.href
})

/** A user's machine: an empty home, OpenCode and Node on the PATH, and no Bun. */
export function userEnv(version, knowsModels = false) {
  const bin = scratch()
  symlinkSync(BINARIES[version], join(bin, "opencode"))
  const { npm_config_offline: _, MOOT_OPENCODE: __, ...env } = isolatedEnv(version, knowsModels)
  const path = env.PATH.split(":").filter((folder) => !existsSync(join(folder, "bun")))
  return {
    ...env,
    PATH: [bin, ...path].join(":"),
    npm_config_registry: registry(),
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
  }
}

/** A clone of the work tree as it stands, away from this checkout's node_modules. */
export function cloned() {
  const folder = scratch({}, "clone")
  for (const file of git(REPO, "ls-files", "-co", "--exclude-standard").split("\n")) {
    if (file && existsSync(join(REPO, file))) cpSync(join(REPO, file), join(folder, file))
  }
  // The loopback registry packs its tarballs anew, so their hashes differ.
  write(folder, {
    "package-lock.json": JSON.stringify(lock, (key, value) => (key === "integrity" ? undefined : value)),
  })
  return commitAll(folder)
}

export const tarball = once(async () => {
  const folder = cloned()
  const [{ filename, files }] = JSON.parse(await succeed(["npm", "pack", "--json"], { cwd: folder, env: userEnv(1) }))
  return { path: join(folder, filename), files: files.map(({ path }) => path) }
})

/** Another install of this plugin, as a user has when `moot` comes from a checkout. */
export function copyOfPlugin() {
  const folder = scratch()
  for (const name of ["index.ts", "package.json", "lib", "skills"])
    cpSync(join(REPO, name), join(folder, name), { recursive: true })
  symlinkSync(join(REPO, "node_modules"), join(folder, "node_modules"))
  return folder
}
