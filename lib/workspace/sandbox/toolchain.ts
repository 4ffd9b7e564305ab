import { existsSync, readFileSync } from "node:fs"
import { homedir } from "node:os"
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path"
import type { Env } from "../../base/process.ts"
import { realPath, within } from "../paths.ts"

/*
 * The user's programs, as a sandbox gets them. Each folder on the PATH is shown, but never its parent, which is where
 * tools keep their logins. Of the parent only the parts are shown that a known kind of install needs.
 */

export interface Toolchain {
  /** To be shown read-only. */
  paths: string[]
  env: Record<string, string>
}

/** Without these, tools wait for the network, or pass broken code from a cache. */
const SETTINGS = {
  LANG: "C.UTF-8",
  TERM: "dumb",
  NO_COLOR: "1",
  CI: "1",
  CARGO_NET_OFFLINE: "true",
  COREPACK_ENABLE_NETWORK: "0",
  GOFLAGS: "-count=1",
  GOPROXY: "off",
  GOTOOLCHAIN: "local",
  PIP_NO_INDEX: "1",
  PYTHONDONTWRITEBYTECODE: "1",
  UV_NO_SYNC: "1",
  UV_OFFLINE: "1",
  npm_config_manage_package_manager_versions: "false",
  npm_config_offline: "true",
  npm_config_update_notifier: "false",
  pnpm_config_verify_deps_before_run: "false",
}

/** Their links may lead to a folder that is not on the PATH. */
const PROGRAMS = "node npm pnpm yarn bun deno python python3 pytest uv poetry go cargo java mvn gradle ruby php"

/** Version managers, by a folder of theirs that is on the PATH. The group is their own top folder. */
const MANAGERS: [RegExp, parts: string][] = [
  [/^(.*\/\.?(?:py|rb|nod|go)env)\//, "bin shims libexec versions version plugins pyenv.d rbenv.d"],
  [/^(.*\/\.asdf)\//, "bin shims lib installs plugins"],
  [/^(.*\/mise)\//, "shims installs"],
  [/^(.*\/\.volta)\//, "bin tools"],
  [/^(.*\/\.?(?:home|linux)brew)\//, "bin Cellar opt lib share"],
  [/^(.*\/\.?cargo)\/bin$/, "registry git"],
  [/^(.*\/\.local)\/bin$/, "lib"],
  [/^(\/nix)\//, "store"],
]

/** What shows that a folder is one program's install: of Node, conda, Python, a virtual environment, a JDK, Go or Maven. */
const INSTALL_MARKS = "lib/node_modules include/node conda-meta bin/python3 pyvenv.cfg release pkg/tool boot"
const INSTALL_PARTS =
  "lib lib64 libexec include share ssl go pyvenv.cfg release conf/security jmods pkg src go.env VERSION boot"

const under = (folder: string, names: string): string[] => names.split(" ").map((name) => join(folder, name))

/** The `bin` folder of the Python that a virtual environment was made with. */
function findBasePython(environment: string): string[] {
  const file = join(environment, "pyvenv.cfg")
  const home = existsSync(file) && /^home *= *(\/.*)$/m.exec(readFileSync(file, "utf8"))?.[1]?.trim()
  return home ? [home, realPath(home)] : []
}

function listInstallParts(bin: string, home: string): string[] {
  for (const [pattern, parts] of MANAGERS) {
    const top = pattern.exec(bin)?.[1]
    if (top) return under(top, parts)
  }
  const top = dirname(bin)
  // A package such as npm has its code beside its `bin`.
  if (basename(dirname(top)) === "node_modules") return [top]
  const isInstall = within(top, home) === null && under(top, INSTALL_MARKS).some((path) => existsSync(path))
  return isInstall ? under(top, INSTALL_PARTS) : []
}

/** What a language keeps outside both the project and its own install, by the variable that names the place. */
function findStores(env: Env, home: string, bins: readonly string[], root: string): Toolchain {
  const cargo = dirname(bins.find((bin) => /cargo\/bin$/.test(bin)) ?? join(home, ".cargo/bin"))
  const rustup = env.RUSTUP_HOME || join(dirname(cargo), ".rustup")
  const goModules = env.GOMODCACHE || join(env.GOPATH?.split(delimiter)[0] || join(home, "go"), "pkg/mod")
  const corepack = env.COREPACK_HOME || join(home, ".cache/node/corepack")
  const maven = existsSync(join(root, "pom.xml")) ? [join(home, ".m2/repository")] : []
  return {
    paths: [
      ...under(cargo, "registry git"),
      ...under(rustup, "toolchains settings.toml update-hashes downloads tmp"),
      goModules,
      corepack,
      ...maven,
    ],
    env: { CARGO_HOME: cargo, RUSTUP_HOME: rustup, GOMODCACHE: goModules, COREPACK_HOME: corepack },
  }
}

/** `environments` are the project's own virtual environments. */
export function findToolchain(env: Env, root: string, environments: readonly string[] = []): Toolchain {
  const home = realPath(env.HOME || homedir())
  // Such a folder on the PATH would show the home folder, or the project's own files.
  const isApart = (path: string): boolean =>
    [path, realPath(path)].every(
      (each) => within(each, home) === null && within(each, root) === null && within(root, each) === null,
    )
  const onPath = (env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => isAbsolute(folder))
    .map((folder) => resolve(folder))
  const linked = PROGRAMS.split(" ").flatMap((name) => Bun.which(name, { PATH: onPath.join(delimiter) }) ?? [])
  const found = [...onPath, ...linked.map((path) => dirname(realPath(path)))].filter(isApart)
  const pythons = [...environments, ...found.map((bin) => dirname(bin))].flatMap(findBasePython)
  const bins = [...new Set([...found, ...pythons])]
  const stores = findStores(env, home, bins, root)

  const wanted = [...bins, ...bins.flatMap((bin) => listInstallParts(bin, home)), ...stores.paths]
  const paths = [...new Set(wanted)].filter((path) => existsSync(path) && isApart(path))
  return {
    paths: paths.filter((path) => !paths.some((other) => path.startsWith(`${other}/`))),
    env: { ...SETTINGS, ...stores.env, HOME: home, PATH: onPath.join(delimiter) },
  }
}
