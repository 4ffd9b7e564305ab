import { describe, expect, test } from "bun:test"
import { generateKeyPairSync } from "node:crypto"
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { projectAt } from "../../lib/base/project.ts"
import { copiesFolder, removeLeftoverCopies } from "../../lib/workspace/copy/folders.ts"
import { Guard } from "../../lib/workspace/guard.ts"
import { Mask } from "../../lib/workspace/mask/mask.ts"
import { bubblewrap } from "../../lib/workspace/sandbox/bubblewrap.ts"
import { COMMAND_LIMITS } from "../../lib/workspace/sandbox/limits.ts"
import { Sandbox } from "../../lib/workspace/sandbox/sandbox.ts"
import { checkSandbox, findLeaks } from "../../lib/workspace/sandbox/self-check.ts"
import { Shell } from "../../lib/workspace/shell.ts"
import { PROJECTS, setUpBug } from "../support/buggy-projects.ts"
import { listProcesses, sandboxEnv, withBubblewrap, withoutOverlays } from "../support/sandbox.ts"
import { commitAll, git, REPO, scratch, until, write } from "../support/scratch.ts"

const KEY = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" })
const MIB = 2 ** 20

const BACKENDS = {
  "bubblewrap, with overlays": () => ({ env: sandboxEnv() }),
  "bubblewrap, without overlays": () => ({ env: sandboxEnv({ PATH: withoutOverlays() }) }),
  // The adapter for macOS, on the library's own back end for Linux.
  "sandbox-runtime": () => ({ env: sandboxEnv(), platform: "darwin" }),
}

function project(files = {}) {
  return commitAll(scratch({ ".gitignore": "node_modules\ndist\n", "a.txt": "committed\n", ...files }))
}

describe.each(Object.keys(BACKENDS))("%s", (name) => {
  const place = BACKENDS[name]()

  function open(root, { rules = [], limits = {}, paths = [], isPast = false } = {}) {
    const sandbox = new Sandbox(new Guard(projectAt(root), rules), {
      ...place,
      paths,
      isPast,
      limits: { ...COMMAND_LIMITS, ...limits },
    })
    const shell = (tree) => {
      const own = new Shell(sandbox, tree, new Mask([]))
      return Object.assign((command, signal) => own.run(command, 4000, signal), { own })
    }
    return Object.assign(sandbox, { shell })
  }

  test("a copy has the work tree or a commit, is its seat's own, and lasts between its commands", async () => {
    const root = write(project({ "gone.txt": "" }), { "a.txt": "saved\n", "new é.txt": "new\n" })
    rmSync(join(root, "gone.txt"))
    await using sandbox = open(root)
    expect((await sandbox.check()).name).toBe(name)
    const [one, other, past] = [sandbox.shell(), sandbox.shell(), sandbox.shell(git(root, "rev-parse", "HEAD").trim())]
    expect((await one('cat a.txt "new é.txt"; ls *.txt | wc -l; echo mine > a.txt; echo b > $TMPDIR/b')).output).toBe(
      "saved\nnew\n2",
    )
    expect(await one("cat a.txt $TMPDIR/b; echo error >&2; exit 3")).toMatchObject({
      exit: 3,
      output: "mine\nb\nerror",
    })
    expect((await other("cat a.txt; ls $TMPDIR/b 2>/dev/null")).output).toBe("saved")
    expect((await past("cat *.txt; git log --format=%s")).output).toBe("committed\nA copy, with no history")
    expect(readFileSync(join(root, "a.txt"), "utf8")).toBe("saved\n")
  })

  test("no secret of the project, the home folder or the environment can be found, and nothing outside changes", async () => {
    const outside = scratch({ "secret.txt": "PLANTED outside" })
    const root = project({ "notes/key.txt": `PLANTED\n${KEY}`, "private/a.txt": "PLANTED by rule", "moved/a.txt": "" })
    write(root, {
      ".env": "A=PLANTED",
      ".moot/log.db": "PLANTED",
      "dist/a.js": "PLANTED build",
      "node_modules/a/index.js": "installed",
      "node_modules/a/process.env.js": "needed",
      "node_modules/a/.env": "A=PLANTED",
      "node_modules/a/private/b.txt": "PLANTED by rule",
      "node_modules/.npmrc": "PLANTED",
      "node_modules/.cache/b.js": "PLANTED cache",
    })
    rmSync(join(root, "moved"), { recursive: true })
    write(outside, { "a.txt": "PLANTED behind a link" })
    symlinkSync(outside, join(root, "moved"))
    write(place.env.HOME, { ".ssh/id_rsa": "PLANTED", "notes.txt": "PLANTED" })
    place.env.MY_TOKEN = "PLANTED"

    await using sandbox = open(root, { rules: [{ pattern: "*private/*", effect: "deny" }] })
    const run = sandbox.shell()
    const places = [".", root, outside, place.env.HOME].join(" ")
    const { output } = await run(`grep -Rsh PLANTED ${places}; env | grep PLANTED; cat node_modules/a/*.js`)
    expect(output).toBe("installedneeded")
    await run(`for folder in ${places} /usr node_modules/a; do echo x > $folder/made; done; rm -rf node_modules/a`)
    for (const folder of [root, outside, place.env.HOME, "/usr", join(root, "node_modules/a")])
      expect(existsSync(join(folder, "made"))).toBe(false)
    expect(existsSync(join(root, "node_modules/a/index.js"))).toBe(true)
    expect(await run.own.listLeftOut()).toEqual(["dist/"])
  })

  test("a server on this machine cannot be reached, and one in the sandbox can", async () => {
    let requests = 0
    using server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response(String(++requests)) })
    await using sandbox = open(project())
    const own = `const s = require("http").createServer((_, r) => r.end("own")).listen(0, "127.0.0.1", async () => { console.log(await (await fetch("http://127.0.0.1:" + s.address().port)).text()); process.exit() })`
    const { output } = await sandbox.shell()(
      `(exec 3<>/dev/tcp/127.0.0.1/${server.port}) 2>/dev/null || echo closed; node -e '${own}'`,
    )
    expect([output, requests]).toEqual(["closed\nown", 0])
  })

  test("sandbox.paths shows more, read-only and without its secrets, and a past commit gets no build", async () => {
    const data = scratch({ "table.txt": "table\n", ".env": "A=PLANTED" })
    const root = write(project(), { "dist/a.js": "built\n" })
    await using sandbox = open(root, { paths: [data, "dist", "missing"] })
    const script = `cat dist/a.js ${data}/table.txt ${data}/.env 2>/dev/null; touch ${data}/made 2>/dev/null`
    expect((await sandbox.shell()(script)).output).toBe("built\ntable")
    expect(existsSync(join(data, "made"))).toBe(false)
    await using past = open(root, { paths: [data, "dist"], isPast: true })
    expect((await past.shell()(script)).output).toBe("table")
    await expect(open(root, { paths: ["~"] }).check()).rejects.toThrow("holds your home folder")
  })

  test("a workspace's package is the copy's own, and tools can write their caches among the packages", async () => {
    const root = project({ "packages/b/index.js": 'module.exports = "original"' })
    write(root, { "node_modules/c/index.js": 'module.exports = require("@own/b")', "node_modules/@own/.keep": "" })
    symlinkSync("../../packages/b", join(root, "node_modules/@own/b"))
    await using sandbox = open(root)
    const script = `sed -i s/original/edited/ packages/b/index.js; mkdir node_modules/.vite-temp && node -p 'require("c")'`
    expect((await sandbox.shell()(script)).output).toBe("edited")
  })

  test.skipIf(!Bun.which("python3"))("an editable install runs the copy's code (needs python3)", async () => {
    const python = PROJECTS["a Python project with an editable install"]
    const root = scratch()
    setUpBug(root, python)
    await using sandbox = open(root)
    const run = sandbox.shell()
    expect((await run("check-sums")).output).toContain("AssertionError")
    expect(await run(`sed -i 's/a - b/a + b/' ${python.file}; check-sums`)).toMatchObject({ exit: 0, output: "" })
  })

  test("a link that a seat leaves is not followed, by the next command or by the clean-up", async () => {
    const outside = scratch({ "kept.txt": "kept" })
    chmodSync(join(outside, "kept.txt"), 0o400)
    const root = write(project({ "packages/b/index.js": "" }), { "packages/b/node_modules/c/index.js": "installed" })
    {
      await using sandbox = open(root)
      const run = sandbox.shell()
      const links = `ln -s ${outside} link; mv packages moved; rm -rf packages; ln -s /oldroot${outside} packages`
      await run(`${links}; mkdir -p closed/in; chmod 0 closed`)
      expect((await run("echo again")).output).toBe("again")
    }
    await until(() => readdirSync(copiesFolder(place.env)).length === 0)
    expect(readdirSync(outside)).toEqual(["kept.txt"])
  })

  test.each([
    ["timeout", "echo begun; sleep 600", { timeoutMs: 1500 }],
    ["output_limit", "echo begun; yes", { outputBytes: MIB }],
    [
      "disk_limit",
      "echo begun; for n in 1 2 3 4 5 6; do head -c 3000000 /dev/zero > $n; done; sleep 600",
      { diskBytes: 8 * MIB },
    ],
    [
      "memory_limit",
      "echo begun; for n in 1 2 3 4; do (head -c 30000000 /dev/zero; sleep 600) | tail & done; wait",
      { memoryBytes: 80 * MIB },
    ],
  ])("a command is ended at its %s", async (exit, command, limits) => {
    await using sandbox = open(project(), { limits })
    const ran = await sandbox.shell()(command)
    expect([ran.exit, ran.output.slice(0, 5), ran.output.length < 13_000]).toEqual([exit, "begun", true])
  })

  test("nothing outlives its command, or a stop at any moment", async () => {
    const mark = `sleep 6${Math.random().toFixed(8)}`
    await using sandbox = open(project())
    const run = sandbox.shell()
    expect((await run(`setsid ${mark} & nohup ${mark} & echo left`)).output).toEndWith("left")
    for (const afterMs of [0, 1, 2, 4, 6, 9, 14, 20, 40, 200])
      await expect(run(`setsid ${mark} & ${mark}`, AbortSignal.timeout(afterMs))).rejects.toThrow()
    await until(() => listProcesses(mark).length === 0, "the processes to end", 10_000)
  })
})

test("kill -9 leaves no process, and the next run removes the copies of the dead alone", async () => {
  const [root, env] = [project(), sandboxEnv()]
  const mark = `6${Math.random().toFixed(8)}`
  const program = `
    import { projectAt } from "${REPO}/lib/base/project.ts"
    import { Guard } from "${REPO}/lib/workspace/guard.ts"
    import { COMMAND_LIMITS as limits } from "${REPO}/lib/workspace/sandbox/limits.ts"
    import { Sandbox } from "${REPO}/lib/workspace/sandbox/sandbox.ts"
    const sandbox = new Sandbox(new Guard(projectAt("${root}"), []), { env: process.env, paths: [], limits })
    await (await sandbox.openCopy(sandbox.hold().layout)).run('m=${mark}; setsid sleep $m & sleep $m')`
  const child = Bun.spawn([process.execPath, "-e", program], { env })
  await until(() => listProcesses(`sleep ${mark}`).length === 2)
  await removeLeftoverCopies(env)
  expect(readdirSync(copiesFolder(env))).toHaveLength(1)
  child.kill("SIGKILL")
  await until(() => listProcesses(mark).length === 0)
  await child.exited
  await removeLeftoverCopies(env)
  await until(() => readdirSync(copiesFolder(env)).length === 0)
})

test("a folder on the PATH is shown without its parent, and without a secret file in it", async () => {
  const tools = scratch({ "bin/hello": "#!/bin/sh\necho hello", "bin/.env": "A=PLANTED", "credentials.txt": "PLANTED" })
  chmodSync(join(tools, "bin/hello"), 0o755)
  const home = scratch({ "notes.txt": "PLANTED" })
  const env = { HOME: home, PATH: `${tools}/bin:${home}:.:${process.env.PATH}` }
  await using sandbox = new Sandbox(new Guard(projectAt(project()), []), { env, paths: [], limits: COMMAND_LIMITS })
  const shell = new Shell(sandbox, undefined, new Mask([]))
  expect((await shell.run(`hello; grep -rs PLANTED ${tools} ${home}`, 100)).output).toBe("hello")
})

test.each([
  ["is missing", () => scratch(), "sudo apt install bubblewrap"],
  [
    "may not make a namespace",
    () => withBubblewrap('echo "bwrap: setting up uid map: Permission denied" >&2; exit 1'),
    "apparmor_parser",
  ],
  ["runs nothing", () => withBubblewrap("exit 0"), "A command did not run"],
  [
    "shares the network",
    () => withBubblewrap('shift; exec $real --unshare-all --share-net "$@"'),
    "leaks: a command could reach a server",
  ],
  [
    "is no sandbox",
    () => withBubblewrap('shift $(($# - 3)); exec "$@"'),
    "read a file outside its copy, change a file outside its copy",
  ],
])("a bubblewrap that %s is refused", async (_, makePath, said) => {
  await expect(checkSandbox(sandboxEnv({ PATH: makePath() }))).rejects.toThrow(said)
})

test("any other system is refused", () => expect(checkSandbox(sandboxEnv(), "win32")).rejects.toThrow("WSL 2"))

test("the check sees a variable that is let in", async () => {
  const careless = (layout, own) =>
    bubblewrap("bwrap", true)({ ...layout, env: { ...process.env, ...layout.env } }, own)
  expect(await findLeaks(careless, sandboxEnv())).toEqual(["read your variables"])
})
