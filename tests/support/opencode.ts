import { dirname, join } from "node:path"
import { rgPath } from "@vscode/ripgrep"
import { onCleanUp, REPO, scratch, until, write } from "./scratch.ts"

/* The real OpenCode, with a home folder of its own and no network but loopback. */

export const BINARIES = {
  1: join(REPO, "node_modules/opencode-ai/bin/opencode.exe"),
  2: join(REPO, "node_modules/@opencode/cli/bin/opencode.exe"),
}

/** OpenCode unpacks its native libraries here, and never removes them. */
let temp = null

/** A test's process is gone before Bun's last stage of compiling, or its eager freeing of memory, would pay. */
export const QUICK_BUN = {
  BUN_JSC_useFTLJIT: "0",
  BUN_JSC_largeHeapSize: String(128 * 2 ** 20),
  BUN_GC_TIMER_DISABLE: "1",
  MIMALLOC_PURGE_DELAY: "10000",
}

/** Makes OpenCode 1 believe that it has installed its own package into a config folder. */
function installedAlready(folder) {
  const lock = { packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } } }
  return { [`${folder}/node_modules/.keep`]: "", [`${folder}/package-lock.json`]: lock }
}

/**
 * OpenCode 1 spends most of a project's start on its list of all known models. The scripted provider needs none of
 * them, so the list is empty unless a test names a real provider. Benchmarks keep it, as users have it.
 */
export function isolatedEnv(version = 1, knowsModels = false) {
  const home = scratch({ ...installedAlready(".config/opencode"), "no-models.json": {} }, "home")
  temp ??= scratch({}, "tmp")
  const quickStart = {
    ...QUICK_BUN,
    // Most of these servers answer one command, which is too few for any optimising compiler.
    BUN_JSC_useDFGJIT: "0",
    ...(!knowsModels && { OPENCODE_MODELS_PATH: join(home, "no-models.json") }),
  }
  const off = [
    "MODELS_FETCH",
    "AUTOUPDATE",
    "LSP_DOWNLOAD",
    "DEFAULT_PLUGINS",
    "CLAUDE_CODE",
    "EXTERNAL_SKILLS",
    "FREE_MODELS",
  ]
  return {
    PATH: [dirname(rgPath), join(REPO, "node_modules/.bin"), process.env.PATH].join(":"),
    LANG: "C.UTF-8",
    HOME: home,
    TMPDIR: temp,
    OPENCODE_TEST_HOME: home,
    XDG_CONFIG_HOME: join(home, ".config"),
    XDG_DATA_HOME: join(home, ".local/share"),
    XDG_STATE_HOME: join(home, ".local/state"),
    XDG_CACHE_HOME: join(home, ".cache"),
    npm_config_offline: "true",
    MOOT_OPENCODE: BINARIES[version],
    ...(!process.env.BENCH_PART && quickStart),
    ...Object.fromEntries(off.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
  }
}

export const API_KEY = "scripted-key-0123456789"

export function configFor(provider, more = {}) {
  const model = (rest = {}) => ({
    limit: { context: 200_000, output: 8000 },
    cost: { input: 1, output: 2 },
    temperature: true,
    ...rest,
  })
  const variants = { high: { reasoningEffort: "high" }, low: { reasoningEffort: "low" } }
  const models = {
    lead: model(),
    alpha: model({ variants, attachment: true, modalities: { input: ["text", "image"], output: ["text"] } }),
    beta: model({ modalities: { input: ["text"], output: ["text"] } }),
    gamma: model(),
    delta: model(),
    small: model({ limit: { context: 8000, output: 1000 } }),
    unpriced: model({ cost: undefined }),
  }
  return {
    plugin: [REPO],
    enabled_providers: ["scripted"],
    model: "scripted/lead",
    small_model: "scripted/lead",
    share: "disabled",
    lsp: false,
    formatter: false,
    provider: {
      scripted: { npm: "@ai-sdk/openai-compatible", options: { baseURL: provider.url, apiKey: API_KEY }, models },
    },
    ...more,
  }
}

export function projectFor(provider, { files = {}, settings, config, name } = {}) {
  const own = settings ? { ".opencode/moot.json": settings } : {}
  const all = { "opencode.json": configFor(provider, config), ...own, ...files }
  const hasConfigFolder = Object.keys(all).some((path) => path.startsWith(".opencode/"))
  const root = scratch({}, name)
  provider.roots.push(root)
  return write(root, { ...all, ...(hasConfigFolder ? installedAlready(".opencode") : {}) })
}

const PASSWORD = "scripted"

export async function serve(version, env = isolatedEnv(version), ownEnv = {}) {
  const process = Bun.spawn([BINARIES[version], "serve", "--hostname", "127.0.0.1", "--port", "0"], {
    cwd: env.HOME,
    env: { ...env, ...ownEnv, OPENCODE_PASSWORD: PASSWORD, OPENCODE_SERVER_PASSWORD: PASSWORD },
    stderr: "ignore",
  })
  const kill = () => {
    process.kill("SIGKILL")
    return process.exited
  }
  onCleanUp(kill)
  let printed = ""
  void process.stdout.pipeTo(
    new WritableStream({
      write(chunk) {
        printed += Buffer.from(chunk)
      },
    }),
  )
  const url = await until(() => /http:\/\/127\.0\.0\.1:\d+(?=\s)/.exec(printed)?.[0], "OpenCode to listen")
  return { ...connect({ version, env, url, pid: process.pid }), kill }
}

/** OpenCode 1 answers a fault with only a reference to its log, which is deleted with the test's folders. */
async function findLogged(env, answer) {
  const ref = /err_\w+/.exec(answer)?.[0]
  // It writes its log in batches.
  if (ref) await Bun.sleep(2000)
  return ref ? Bun.spawnSync(["grep", "-rhF", ref, join(env.XDG_DATA_HOME, "opencode/log")]).stdout : ""
}

function connect({ version, env, url, pid }) {
  const headersFor = (directory) => ({
    authorization: `Basic ${btoa(`opencode:${PASSWORD}`)}`,
    "content-type": "application/json",
    "x-opencode-directory": encodeURIComponent(directory),
  })

  /** Gives a function for all that OpenCode 1 has told its clients since. */
  async function events(directory) {
    const { body } = await fetch(`${url}/event`, { headers: headersFor(directory) })
    let told = ""
    const write = (chunk) => {
      told += Buffer.from(chunk)
    }
    body.pipeTo(new WritableStream({ write })).catch(() => {})
    return () => told
  }

  async function request(directory, method, path, body) {
    const headers = headersFor(directory)
    const response = await fetch(url + path, { method, headers, body: body && JSON.stringify(body), timeout: false })
    const text = await response.text()
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}\n${await findLogged(env, text)}`)
    return text ? JSON.parse(text) : null
  }

  /** Ends what the server keeps for a project: its plugins, watchers and runs. */
  const closeProject = (directory) =>
    version === 1
      ? request(directory, "POST", "/instance/dispose")
      : request(directory, "DELETE", `/api/debug/location?location[directory]=${encodeURIComponent(directory)}`)
  return { version, env, url, pid, request, events, closeProject }
}

/** Where `tests/run.ts` lists the servers that it has started for all files. */
export const SERVERS_VARIABLE = "MOOT_TEST_SERVERS"

const inherited = JSON.parse(process.env[SERVERS_VARIABLE] ?? "[]").map((server) => ({
  ...connect(server),
  outlivesFile: true,
}))

const shared = new Map(inherited.map((server) => [`${server.version} false`, server]))
const LONG_LIVED = { BUN_JSC_useDFGJIT: "1" }

/** One server of each version serves every test that does not kill it. */
export function sharedServer(version, knowsModels = false) {
  const key = `${version} ${knowsModels}`
  if (!shared.has(key)) shared.set(key, serve(version, isolatedEnv(version, knowsModels), LONG_LIVED))
  return shared.get(key)
}

/** A server with OpenCode's own plugins for providers, and with a made-up ChatGPT login if `hasLogin`. */
export function providerServer(version, hasLogin = false) {
  async function start() {
    const login = { type: "oauth", refresh: "made-up", access: "made-up", expires: 4e12 }
    const env = { ...isolatedEnv(version), OPENCODE_DISABLE_DEFAULT_PLUGINS: "0" }
    if (hasLogin && version === 1) write(env.XDG_DATA_HOME, { "opencode/auth.json": { openai: login } })
    const server = await serve(version, env, LONG_LIVED)
    const credential = { integrationID: "openai", activate: true, value: { ...login, methodID: "chatgpt-browser" } }
    if (hasLogin && version === 2) await server.request(env.HOME, "POST", "/api/credential", credential)
    return server
  }
  const key = `${version} providers ${hasLogin}`
  if (!shared.has(key)) shared.set(key, start())
  return shared.get(key)
}
