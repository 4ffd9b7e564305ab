import { mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import type { Env } from "../../base/process.ts"
import { messageOf, Refusal } from "../../base/refusal.ts"
import { TemporaryFolder } from "../../base/temporary-folder.ts"
import { oneLine, quoteForShell } from "../../base/text.ts"
import { makeOwnFolder, removeFolder } from "../copy/folders.ts"
import type { Backend } from "./backend.ts"
import { bubblewrap } from "./bubblewrap.ts"
import { Copy } from "./copy.ts"
import { COMMAND_LIMITS, measureProcesses } from "./limits.ts"
import { findToolchain } from "./toolchain.ts"

/* Before its first use, a sandbox is tried against a file, a variable and a loopback server that are made for that. */

const VARIABLE = "MOOT_SANDBOX_CHECK"
const CHECK_MS = 20_000
const INSTALL =
  "Install it with `sudo apt install bubblewrap procps`, `sudo dnf install bubblewrap procps-ng` or your system's equivalent."
const APPARMOR =
  "On Ubuntu 24.04, allow it with `sudo apt install apparmor-profiles && sudo apparmor_parser -r " +
  "/usr/share/apparmor/extra-profiles/bwrap-userns-restrict`. Elsewhere, and in a container, allow user namespaces: " +
  "`sudo sysctl kernel.unprivileged_userns_clone=1 user.max_user_namespaces=10000`."

export interface CheckedBackend {
  name: string
  open: Backend
}

/** What a command could do that it must not. Throws if no command runs at all. */
export async function findLeaks(open: Backend, env: Env): Promise<string[]> {
  const secret = crypto.randomUUID()
  await using made = new AsyncDisposableStack()
  const folder = made.adopt(makeOwnFolder(env), removeFolder)
  const [root = "", base = "", own = ""] = ["project", "base", "own"].map((name) => join(folder, name))
  for (const each of [root, base, own]) mkdirSync(each)
  const files = [root, folder, made.use(new TemporaryFolder()).path].map((each) => join(each, "secret"))
  for (const file of files) writeFileSync(file, `file ${secret}`)
  process.env[VARIABLE] = `variable ${secret}`
  made.defer(() => void delete process.env[VARIABLE])
  const server = made.use(Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response(`server ${secret}`) }))

  const script = [
    `for file in ${files.map(quoteForShell).join(" ")}; do cat "$file"; echo changed >> "$file"; done`,
    "env",
    `(exec 3<>/dev/tcp/127.0.0.1/${server.port} && printf 'GET / HTTP/1.0\\r\\nHost: a\\r\\n\\r\\n' >&3 && cat <&3)`,
    "echo ran > own && cat own",
  ]
  const { paths: shown, env: ownEnv } = findToolchain(env, root)
  const layout = { root, base, dependencies: [], shown, closed: [], env: ownEnv }
  const copy = new Copy(layout, await open(layout, own), own, { ...COMMAND_LIMITS, timeoutMs: CHECK_MS })
  const [{ output }] = await Promise.all([copy.run(script.join("\n")), measureProcesses(process.pid)])
  if (!output.endsWith("ran\n")) throw new Error(`A command did not run in it: ${oneLine(output.slice(-300))}`)
  const leaks = {
    "read a file outside its copy": output.includes(`file ${secret}`),
    "change a file outside its copy": files.some((file) => readFileSync(file, "utf8").includes("changed")),
    "read your variables": output.includes(`variable ${secret}`),
    "reach a server on this machine": output.includes(`server ${secret}`),
  }
  return Object.entries(leaks).flatMap(([leak, isThere]) => (isThere ? leak : []))
}

const refuse = (cause: string): Refusal =>
  new Refusal(`Seats cannot run code, and nothing runs without a sandbox. ${cause}`)

async function listCandidates(env: Env, platform: string): Promise<CheckedBackend[]> {
  if (platform === "darwin")
    return [{ name: "sandbox-runtime", open: (await import("./sandbox-runtime.ts")).sandboxRuntime }]
  if (platform !== "linux") throw refuse("There is one only for Linux and macOS. On Windows, use WSL 2.")
  const program = Bun.which("bwrap", { PATH: env.PATH ?? "" })
  if (!program) throw refuse(`bubblewrap is not installed. ${INSTALL}`)
  return [
    { name: "bubblewrap, with overlays", open: bubblewrap(program, true) },
    { name: "bubblewrap, without overlays", open: bubblewrap(program, false) },
  ]
}

async function findBackend(env: Env, platform: string): Promise<CheckedBackend> {
  let fault = ""
  for (const candidate of await listCandidates(env, platform)) {
    const leaks = await findLeaks(candidate.open, env).catch((error: unknown) => {
      fault = oneLine(messageOf(error), 400)
    })
    if (leaks?.length === 0) return candidate
    const remedy =
      platform === "linux" ? `Check that \`command -v bwrap\` is your system's own. ${INSTALL}` : "Upgrade the plugin."
    if (leaks) throw refuse(`This one leaks: a command could ${leaks.join(", ")}. ${remedy}`)
  }
  const isForbidden = /uid map|namespace|permi/i.test(fault)
  throw refuse(`${fault.replace(/\.?$/, ".")} ${platform !== "linux" ? "" : isForbidden ? APPARMOR : INSTALL}`.trim())
}

const passed = new Map<string, Promise<CheckedBackend>>()

/** It is checked once a process. A failure is not remembered, since the user may mend it while OpenCode stays open. */
export function checkSandbox(env: Env, platform: string = process.platform): Promise<CheckedBackend> {
  const key = JSON.stringify([platform, env.PATH, env.HOME])
  const checking = passed.get(key) ?? findBackend(env, platform)
  passed.set(key, checking)
  checking.catch(() => passed.delete(key))
  return checking
}
