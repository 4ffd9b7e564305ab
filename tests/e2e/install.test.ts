import { describe, expect, test } from "bun:test"
import { statSync } from "node:fs"
import { join } from "node:path"
import { HOSTS } from "../support/hosts.ts"
import { cloned, RUNTIME_PACKAGES, succeed, tarball, userEnv } from "../support/install.ts"
import { serve } from "../support/opencode.ts"
import { realHost } from "../support/real-host.ts"
import { REPO, write } from "../support/scratch.ts"

/** The install from a git URL is in the README, and `manual.test.ts` follows that. */
const SPECS = {
  tarball: async () => `opencode-moot@file:${(await tarball()).path}`,
  async folder(env) {
    const folder = cloned()
    await succeed(["npm", "install", "--no-save", "--omit=dev", "--omit=optional"], { cwd: folder, env })
    return folder
  },
}

test("the package holds only what runs, and its dependencies stay under 34 MB", async () => {
  expect(
    (await tarball()).files.filter(
      (file) => !/^(lib\/|skills\/|index\.ts|moot\.schema\.json|package\.json|README\.md|LICENSE)/.test(file),
    ),
  ).toEqual([])
  const files = RUNTIME_PACKAGES.flatMap((cwd) => [...new Bun.Glob("**").scanSync({ cwd, absolute: true })])
  expect([...new Set(files)].reduce((bytes, file) => bytes + statSync(file).size, 0)).toBeLessThan(34_000_000)
})

describe.each(HOSTS)("OpenCode %d", (version) => {
  test.each(Object.keys(SPECS))(
    "installed from a %s, it runs a debate, and its moot bin runs without Bun",
    async (kind) => {
      const env = userEnv(version, true)
      const spec = await SPECS[kind](env)
      if (version === 1) await succeed(["opencode", "plugin", "--global", spec], { cwd: env.HOME, env })
      else write(env.XDG_CONFIG_HOME, { "opencode/opencode.json": { plugin: [spec] } })

      const server = await serve(version, env)
      const s = await realHost(version, { server, config: { plugin: undefined } })
      expect(await s.chat.command("debate", "--rounds 1 Which?")).toContain("## Verdict")
      const bin = /The shell command is (.*?moot)\. /.exec(await s.chat.command("moot", "doctor"))[1]
      await server.kill()
      expect(bin).not.toStartWith(REPO)

      await succeed(["ln", "-s", bin, join(env.PATH.split(":")[0], "moot")])
      const forked = await succeed(["moot", "fork", "--rounds", "2", "--json"], { cwd: s.root, env })
      expect(JSON.parse(forked)).toMatchObject({ outcome: "consensus", rounds: 2 })
    },
  )
})
