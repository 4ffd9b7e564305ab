import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { projectAt } from "../../lib/base/project.ts"
import { secretsIn } from "../../lib/hosts/opencode/models.ts"
import { knownSecrets } from "../../lib/workspace/mask/known.ts"
import { Mask } from "../../lib/workspace/mask/mask.ts"
import { GITHUB_TOKEN, noise, PRIVATE_KEY } from "../support/credentials.ts"
import { inProcess } from "../support/in-process.ts"
import { commitAll, scratch, write } from "../support/scratch.ts"
import { debater } from "../support/scripts.ts"

test.each([
  ["const token = '%'", GITHUB_TOKEN],
  ["id: %", `AKIA${noise("id", 16).toUpperCase()}`],
  ['aws_secret_access_key = "%"', noise("aws", 40)],
  ["stripe(%)", `sk_${"live"}_${noise("stripe", 30)}`],
  ["%", `xox${"b"}-1234567890-${noise("slack", 24)}`],
  ["key=%&q=1", `AIza${noise("google", 35)}`],
  ['url = "postgres://app:%@db.internal:5432/app";', noise("db", 14)],
  ["redis://:%@cache:6379", noise("redis", 14)],
  ["Authorization: Bearer %", noise("bearer", 40)],
  ['"apiKey": "%"', noise("plain", 32, "hex")],
])("%s keeps all but its credential", (text, secret) => {
  const mask = new Mask([])
  const twice = `${text}\r\n日本語 ${text}`
  expect([mask.apply(twice.replaceAll("%", secret)), mask.count]).toEqual([twice.replaceAll("%", "[redacted]"), 1])
})

test.each([
  ["as it is", PRIVATE_KEY],
  ["in JSON", JSON.stringify({ private_key: PRIVATE_KEY })],
  ["with CRLF", PRIVATE_KEY.replaceAll("\n", "\r\n")],
  ["as joined strings", PRIVATE_KEY.replace(/.+/g, '  "$&\\n" +')],
  ["cut off", PRIVATE_KEY.slice(0, 260)],
])("a private key %s loses every line, and keeps their number", (_, text) => {
  const mask = new Mask([])
  const masked = mask.apply(text)
  for (const line of PRIVATE_KEY.split("\n").slice(1, -2)) expect(masked).not.toContain(line.slice(0, 12))
  expect([masked.split("\n").length, mask.count, mask.apply(masked)]).toEqual([text.split("\n").length, 1, masked])
})

test("ordinary code is left alone", () => {
  const code = [
    "const token = await getToken(request)",
    'password: "correct-horse-battery-staple-label"',
    ["postgres://user:$", "{PASSWORD}@localhost/db"].join(""),
    `"integrity": "sha512-${noise("hash", 86, "base64")}=="`,
    'const header = "-----BEGIN PRIVATE KEY-----"',
    "account_id = 123456789012",
    "class sk-learn-compatible-estimator-base-class-name",
  ].join("\n")
  expect(new Mask(["ollama", "not-needed"]).apply(`${code} ollama not-needed`)).toBe(`${code} ollama not-needed`)
})

const SECRETS = ["hunter2!x", "plain words as a passphrase", noise("a", 24), "s3cr3tpw", noise("b", 16), "deep-value-1"]
const ENV_FILES = {
  ".gitignore": ".env*\n.dev.vars\n",
  ".env": `\uFEFFDB_PASS=${SECRETS[0]} # the database\r\nexport SESSION_SECRET="${SECRETS[1]}"\r\nNODE_ENV=development\r\n`,
  ".env.production": `OPAQUE=${SECRETS[2]}\nURL=mysql://root:${SECRETS[3]}@db/app\nMODEL=claude-sonnet-4-5-20250929\nAUTH=http://localhost:3000/auth`,
  ".env.example": "API_KEY=your-api-key-goes-here",
  "worker/.dev.vars": `SIGNING_KEY='${SECRETS[4]}'`,
}

test.each([
  [
    "in git",
    (files) => commitAll(scratch({ ...files, "apps/api/src/a.js": "", "apps/api/.env": `TOKEN=${SECRETS[5]}` })),
  ],
  [
    "with a clone inside",
    (files) => {
      const root = commitAll(scratch(files))
      commitAll(join(write(root, { "api/.env": `TOKEN=${SECRETS[5]}` }), "api"))
      return root
    },
  ],
  ["outside git", (files) => scratch({ ...files, "api/.env": `TOKEN=${SECRETS[5]}` })],
])("%s, the secret values of the project's .env files are known, and their plain settings are not", async (_, make) => {
  expect((await knownSecrets(projectAt(make(ENV_FILES)), {})).sort()).toEqual(SECRETS.toSorted())
})

test("a provider's keys are found in lists too", () =>
  expect(secretsIn({ options: { apiKeys: ["one", "two"], name: "x" } })).toEqual(["one", "two"]))

test("the topic, files, the chat and replies are masked in requests and the log, and the result counts them", async () => {
  const inReply = `gh${"o"}_${noise("reply", 36)}`
  const t = inProcess({
    script: (call) => `${inReply}\n${debater()(call)}`,
    files: { ...ENV_FILES, "a.js": `connect("${SECRETS[0]}")` },
  })
  const { text, json } = await t.moot(`debate --file a.js Is ${GITHUB_TOKEN} safe?`)
  expect([text, json().masked]).toEqual([expect.stringContaining("3 credentials were masked"), 3])
  t.history = [{ role: "user", text: `Use ${SECRETS[2]}` }]
  await t.moot("ricks Plan it")
  const all = t.calls.map(({ prompt }) => prompt).join("") + readFileSync(join(t.root, ".moot/log.db"), "latin1")
  for (const secret of [inReply, GITHUB_TOKEN, SECRETS[0], SECRETS[2]]) expect(all).not.toContain(secret)
})
