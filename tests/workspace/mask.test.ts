import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import * as fc from "fast-check"
import { projectAt } from "../../lib/base/project.ts"
import { secretsIn } from "../../lib/hosts/opencode/models.ts"
import { asProviderKey, knownSecrets } from "../../lib/workspace/mask/known.ts"
import { Mask } from "../../lib/workspace/mask/mask.ts"
import { GITHUB_TOKEN, noise, PRIVATE_KEY } from "../support/credentials.ts"
import { inProcess } from "../support/in-process.ts"
import { commitAll, git, scratch, write } from "../support/scratch.ts"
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

const ASSIGNMENTS = [
  'const apiKey: string = "%"',
  'API_KEY: str = "%"',
  'const API_KEY: &\'static str = "%";',
  'api_key  = "%"',
  "'api_key' => '%',",
  "api_key: %",
  "export API_KEY=%",
  "  - DB_PASSWORD=%",
  "spring.datasource.password=%",
  'var clientSecret string = "%"',
  'token := []byte("%")',
  'static const char api_key[] = "%";',
  '#define AUTH_TOKEN "%"',
  "ENV NPM_TOKEN %",
  "curl --token % -v",
  "define('AUTH_KEY', '%');",
  'client.setApiKey("%")',
  'let secret = String::from("%");',
  'os.environ["API_KEY"] = "%"',
  'os.getenv("API_KEY", "%")',
  'process.env.API_KEY ?? "%"',
  "<password>%</password>",
  '<add key="ApiKey" value="%" />',
  "- name: API_TOKEN\n  value: %",
  "api_key: >-\n  %",
  'const apiKey =\n  "%"',
  'SECRET_KEY = (\n    "%"\n)',
  '{\\"apiKey\\":\\"%\\"}',
  "Server=db;Password=%;Database=shop",
  "https://api.host.io/v1?access_token=%&page=2",
  ":secret_key_base => '%'",
  'public string ApiKey { get; set; } = "%";',
  'variable "db_password" {\n  type = string\n  default = "%"\n}',
  'api_key: Optional[str] = Field(default="%")',
  'parser.add_argument("--api-key", default="%")',
  "<key>API_KEY</key>\n<string>%</string>",
  "<password><![CDATA[%]]></password>",
  '<meta-data\n android:name="com.foo.API_KEY"\n android:value="%" />',
  'const secret = new TextEncoder().encode("%");',
  'API_KEYS = {\n "prod": "%",\n}',
  'Dim password As String = "%"',
  'val apiKey by lazy { "%" }',
  'smtp.login("bob", "%")',
  'jwt.sign(payload, "%")',
  "CREATE USER app IDENTIFIED BY '%'",
  "requirepass %",
  "root:%@tcp(db.corp.io:3306)/app",
  "https://%@git.corp.io/a.git",
]

test("a random value is masked whole in every kind of assignment, and nothing else is", async () => {
  const keys = fc.tuple(fc.nat(), fc.integer({ min: 24, max: 64 }), fc.constantFrom("hex", "base64url"))
  const isMasked = (form, [seed, length, encoding]) => {
    const masked = new Mask([]).apply(form.replace("%", noise(`key ${seed}`, length, encoding)))
    expect([masked, new Mask([]).apply(masked)]).toEqual(Array(2).fill(form.replace("%", "[redacted]")))
  }
  await fc.assert(fc.property(fc.constantFrom(...ASSIGNMENTS), keys, isMasked), { seed: 23, numRuns: 1500 })
})

test.each([
  ["SECRET_KEY = '%'", `django-insecure-${noise("django", 30).toLowerCase().replace(/.{5}/g, "$&(#@")}`],
  ['password = "%"', "Tr0ub4dor&3"],
  ["DB_PASSWORD=%", `${noise("p", 8)}#(${noise("q", 8)}`],
  ['secret = "%" +\n  "%"', noise("long", 40)],
  ['DB_PASSWORD = "%"\nconnect("db", "app", "%")', noise("again", 20)],
  ["private_key: |\n  %\n  %\nnext: 1", noise("block", 64, "base64")],
  ['EMAIL_HOST_PASSWORD = "%"', "wkqz mvtr bxhp ldnj"],
  ["postgres://a:%@db/x", "jdoer8/G7d0rrtY3IFC"],
  ["tls.crt: %", btoa(PRIVATE_KEY)],
  ["DATABASE_URL: %", btoa(`postgres://app:${noise("encoded", 20)}@db.corp.io/app`)],
])("%s loses all of %s", (form, secret) =>
  expect(new Mask([]).apply(form.replaceAll("%", secret))).toBe(form.replaceAll("%", "[redacted]")),
)

test("ordinary code is left alone", () => {
  const code = [
    "const token = await getToken(request)",
    'password: "correct-horse-battery-staple-label"',
    ["postgres://user:$", "{PASSWORD}@localhost/db"].join(""),
    `"integrity": "sha512-${noise("hash", 86, "base64")}=="`,
    'const header = "-----BEGIN PRIVATE KEY-----"',
    "account_id = 123456789012",
    "mongodb://<user>:<password>@host/shop xoxb-your-bot-token ASIAPACIFICREGIONKEY AKIAIOSFODNN7EXAMPLE",
    "https://user:pass@proxy.example.com:8080 mysql://root:example@db:3306/shop http://test:secret123@example.com/",
    "key, err := x509.ParsePKCS8PrivateKey(block.Bytes)",
    "secret = cfg.oauth2.hs256Key",
    'token_file = "/etc/k8s/sa0/token"',
    `cache_key = "${noise("cache", 32, "hex")}"`,
    `publicKey: "${noise("public", 44)}", keyId: "${noise("id", 24)}"`,
    'password = "Password123!"',
    "api_key: sk-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
    '"@inquirer/password":"^4.0.0-beta.12", "secure-password":"npm:sp@4.0.0"',
    "existingSecret: pg-auth-v2-8f3a2c",
    "DB_PASSWORD: arn:aws:secretsmanager:us-east-1:839201746512:secret:prod/db-Ab3xQ9",
    `checksum/secret: ${noise("sum", 64, "hex")}`,
    `token: "0x${noise("contract", 40, "hex")}"`,
    `auth({ client_id: "${noise("client", 32)}" })`,
    "http://registry.corp.io:4873/packages/@scope/name",
    "class sk-learn-compatible-estimator-base-class-name",
  ].join("\n")
  expect(new Mask(["ollama", "not-needed"].flatMap(asProviderKey)).apply(`${code} ollama not-needed`)).toBe(
    `${code} ollama not-needed`,
  )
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
  expect((await knownSecrets(projectAt(make(ENV_FILES)), {})).map(({ value }) => value).sort()).toEqual(
    SECRETS.toSorted(),
  )
})

test("plain settings in .env mask no code", async () => {
  const settings =
    "PARTITION_KEY=organization_id\nPASSWORD_RESET_PATH=/reset-password\nPASSWORD_HASHER=argon2id\nSECRETS_REGION=eu-west-1\nDB_PASSWORD=postgres\nAPI_KEY=your-api-key-here"
  expect(await knownSecrets(projectAt(scratch({ ".env": settings })), {})).toEqual([])
})

test("no cut parts a secret from its name: a read, a search, a citation, an attached range or a hunk", async () => {
  const secret = noise("cut", 64, "hex")
  const lines = [
    "const apiKey =",
    `  "${secret}"`,
    `const otherKey = { token: "${secret}" }`,
    ..."abcdefgh".split("").map((name) => `  ${name}()`),
  ]
  const t = inProcess({
    files: { "a.js": `${lines.join("\n")}\n` },
    settings: { models: ["scripted/alpha", "scripted/beta"] },
  })
  const results = []
  t.script = async (call) => {
    results.push(
      await call.reader?.call("moot_read", { path: "a.js", offset: 2, limit: 1 }),
      await call.reader?.call("moot_grep", { pattern: '^  "' }),
    )
    return call.phase === "review" ? "NONE FOUND" : "See a.js:2-3."
  }
  await t.moot("ask --file a.js#2-2 Why?")
  for (const edited of [lines.with(4, "  edited()"), lines.with(10, "  edited()")]) {
    write(commitAll(t.root), { "a.js": `${edited.join("\n")}\n` })
    await t.moot("review")
    git(t.root, "restore", "a.js")
  }
  expect(results.slice(0, 2)).toEqual([
    '2:   "[redacted]"\n(11 lines in all. Go on with offset 3.)',
    'a.js:2: "[redacted]"',
  ])
  expect(t.calls.filter(({ phase }) => phase === "review")).toHaveLength(4)
  expect(
    t.calls.map(({ prompt }) => prompt).join("") + readFileSync(join(t.root, ".moot/log.db"), "latin1"),
  ).not.toContain(secret.slice(0, 16))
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
