import { expect, test } from "bun:test"
import { generateKeyPairSync } from "node:crypto"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { GITHUB_TOKEN, noise, PRIVATE_KEY } from "../../support/credentials.ts"
import { reviewedProject } from "../../support/reviewing.ts"
import { write } from "../../support/scratch.ts"
import { codeReviewing } from "../../support/scripts.ts"

const KEY = noise("assigned", 32)
const DER_KEY = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ format: "der", type: "pkcs8" })
const allThatLeft = (t) =>
  t.calls.map(({ prompt }) => prompt).join("") + readFileSync(join(t.root, ".moot/log.db"), "latin1")

test.each([
  [".env.production", `GITHUB=${GITHUB_TOKEN}\n`, GITHUB_TOKEN],
  ["api/.env", `DB_PASSWORD=${KEY}\n`, KEY],
  ["id_rsa", PRIVATE_KEY, PRIVATE_KEY.split("\n")[2]],
  [".npmrc", `//registry.host/:_authToken=${KEY}\n`, KEY],
  [".git-credentials", `https://bob:${KEY}@git.corp.io\n`, KEY],
  [".pgpass", `db.corp.io:5432:app:bob:${KEY}\n`, KEY],
  ["server.key", DER_KEY, DER_KEY.toString("latin1")],
  ["generated/client.js", `send("${GITHUB_TOKEN}")\n`, GITHUB_TOKEN],
  ["yarn.lock", `resolved "https://${GITHUB_TOKEN}@host/a.tgz"\n`, GITHUB_TOKEN],
])("%s is not sent, and its credential blocks with no call, staged or not", async (file, text, secret) => {
  const t = reviewedProject({ settings: { review: { ignore: ["generated"] } } })
  const blocked = { outcome: "request_changes", findings: [{ members: [{ file, quote: "" }] }] }
  expect([await t.review({ [file]: text }), t.calls]).toMatchObject([blocked, []])
  t.git("add", "-A")
  expect([(await t.moot("hook pre-commit")).exit, t.calls]).toEqual([1, []])
  expect(allThatLeft(t)).not.toContain(secret)
})

test("a secret file with only settings in it passes, and a dismissal covers only that one credential", async () => {
  const t = reviewedProject()
  expect(
    (await t.review({ ".env": "PORT=3000\nSORT_KEY=created_at\n", ".env.example": "API_KEY=your-key\n" })).outcome,
  ).toBeNull()
  await t.review({ ".env": `API_KEY=${KEY}\n` })
  await t.moot("dismiss 1 It is for the local stack")
  expect((await t.review({ ".env": `PORT=1\nAPI_KEY=${KEY}\n` })).outcome).toBe("approve")
  expect((await t.review({ ".env": `API_KEY=${noise("other", 32)}\n` })).outcome).toBe("request_changes")
})

test("a credential that a later commit takes out blocks the range, until the history is rewritten", async () => {
  const t = reviewedProject()
  t.commit({ "a.js": `send("${GITHUB_TOKEN}")\n` })
  const guilty = t.git("rev-parse", "--short=8", "HEAD").trim()
  t.commit({ "a.js": "send(token)\n" })
  expect(await t.review({}, "HEAD~2..HEAD")).toMatchObject({
    outcome: "request_changes",
    findings: [{ members: [{ fix: expect.stringContaining(guilty) }] }],
  })
  t.git("reset", "-q", "--soft", "HEAD~2")
  t.git("commit", "-qm", "Squashed")
  expect([await t.review({}, "HEAD"), t.calls]).toMatchObject([
    { outcome: "approve", findings: [{ status: "fixed" }] },
    [],
  ])
})

test("a credential that only moves to another file is not added", async () => {
  const t = reviewedProject({ files: { "a.js": `send("${GITHUB_TOKEN}")\nrest()\n` } })
  expect((await t.review({ "a.js": "rest()\n", "b.js": `const token = "${GITHUB_TOKEN}"\n` })).outcome).toBe("approve")
})

test.each([
  ["confirmed", "request_changes"],
  ["refuted", "approve"],
])(
  "a value that is only likely a secret is checked once, and when that is %s the verdict is %s",
  async (ruling, outcome) => {
    const t = reviewedProject({ script: codeReviewing({}, `EVIDENCE: a.js:1\nCHECK: ${ruling}`) })
    const line = `const apiKey: string = "${KEY}"\n`
    expect([
      (await t.review({ "a.js": line, "a.test.js": line.replace(KEY, noise("test", 32)) })).outcome,
      t.phases(),
    ]).toEqual([outcome, ["review", "review", "check"]])
    expect([t.calls[0].system.includes("[redacted]"), allThatLeft(t).includes(KEY)]).toEqual([true, false])
    expect([(await t.review()).outcome, t.calls]).toEqual([outcome, []])
  },
)

test("the deletion of a file that git now ignores is named, and not sent", async () => {
  const t = reviewedProject({ files: { "secrets.yml": "door: open sesame\n" } })
  write(t.root, { ".gitignore": "secrets.yml\n" })
  t.git("rm", "-q", "--cached", "secrets.yml")
  expect(await t.review()).toMatchObject({ outcome: "approve", complete: true })
  t.commit({})
  // As on a machine where the change is not checked out.
  write(t.root, { ".gitignore": "" })
  await t.review({}, "--full HEAD")
  expect([t.calls[0].prompt.includes("--- a/secrets.yml"), allThatLeft(t).includes("open sesame")]).toEqual([
    true,
    false,
  ])
})

test.each([
  ["an earlier commit", [{ "a.py": `api_key = '${KEY}'\n` }, { "a.py": "api_key = read()\n" }]],
  [
    "a lock file",
    [{ "package-lock.json": `{"resolved":"https://bob:${KEY}@npm.corp.io/a.tgz"}\n` }, { "a.py": "a\n" }],
  ],
])("a likely secret in %s is a finding that a checker rules on, once", async (_, commits) => {
  for (const [ruling, outcome] of [
    ["refuted", "approve"],
    ["confirmed", "request_changes"],
  ]) {
    const script = ({ phase }) => (phase === "check" ? `EVIDENCE: a.py:1\nCHECK: ${ruling}` : "NONE FOUND")
    const t = reviewedProject({ script })
    for (const files of commits) t.commit(files)
    expect((await t.review({}, "HEAD~2..HEAD")).outcome).toBe(outcome)
    expect(t.calls.find(({ phase }) => phase === "check").prompt).toMatch(/<claim>.*\[redacted\]/s)
    expect(allThatLeft(t)).not.toContain(KEY)
    expect([(await t.review({}, "HEAD~2..HEAD")).outcome, t.calls]).toEqual([outcome, []])
    t.commit({ "b.py": "b\n" })
    expect((await t.review({}, "HEAD~3..HEAD")).outcome).toBe(outcome)
  }
})

test("a token in a commit's message blocks, and a hook names the files that it left out", async () => {
  const t = reviewedProject()
  t.commit({ "a.js": "a\n" }, `Use ${GITHUB_TOKEN}`)
  expect((await t.review({}, "HEAD")).outcome).toBe("request_changes")
  write(t.root, { ".env": "PORT=3000\n" })
  t.git("add", "-A")
  expect((await t.moot("hook pre-commit")).text).toBe("moot: Nothing new to review. Left out: .env.\n")
})
