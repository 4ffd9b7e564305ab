import { expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { parseCall } from "../../lib/commands/grammar.ts"
import { listSlashCommands } from "../../lib/commands/registry.ts"
import { deriveSyntax } from "../../lib/commands/syntax.ts"
import { registry } from "../../lib/features/index.ts"
import { inProcess } from "../support/in-process.ts"

const DAILY = ["ask", "debate", "plan", "solve", "review"]
const listVerbs = (text) => text.match(/(?<=^\| `moot )\w+/gm)

test("the help and the menu name the five daily verbs, and the help explains three terms", async () => {
  const { text } = await inProcess().moot("-h")
  expect(listVerbs(text)).toEqual(DAILY)
  expect(text).toMatch(/a run.*a seat.*the judge.*`moot help all`/s)
  expect((await inProcess().typed("help")).text).toContain("`/moot debate <topic>`")
  expect(listSlashCommands(registry.features).find(({ name }) => name === "moot").description).toEndWith(
    DAILY.join(", "),
  )
})

test("`help all` has every verb once, and the daily ones first", async () => {
  const verbs = listVerbs((await inProcess().moot("help all")).text)
  expect(verbs.slice(0, 5)).toEqual(DAILY)
  expect(verbs.toSorted()).toEqual([...registry.verbs.keys()].sort())
})

test.each([...registry.verbs])("%s explains each flag, and its example is a valid call", async (verb, command) => {
  const t = inProcess()
  const { text } = await t.moot(`${verb} --help`)
  expect([(await t.moot(`${verb} -h`)).text, (await t.moot(`help ${verb}`)).text]).toEqual([text, text])
  for (const flag of Object.keys(deriveSyntax(command).flags))
    expect(text).toMatch(new RegExp(`\\| \`--${flag}[ \`].* \\| \\w`))
  const [, example] = new RegExp(`^moot ${verb}(.*?)(?: [<>] .*)?$`, "m").exec(text.split("## Example")[1])
  expect(command.schema["~standard"].validate(parseCall(example, deriveSyntax(command))).issues).toBeUndefined()
})

test("help lists the presets, the user's own included, and the workflows", async () => {
  const t = inProcess({ settings: { presets: { schema: { description: "Check a schema", agents: ["critic"] } } } })
  expect((await t.moot("debate -h")).text).toMatch(/`six-hats`.*\| `schema` \| Check a schema \(critic\) \|/s)
  expect((await t.moot("lab -h")).text).toMatch(/\| `blind_review` \| Each model scores/)
})

test.each([
  ["debat Which?", "debate"],
  ["reveiw", "review"],
  ["lsit", "list"],
  ["debate --round 2 Which?", "--rounds"],
  ["debate -rounds 2 Which?", "--rounds"],
  ["debate --dryrun Which?", "--dry-run"],
  [["debate", "Which", "one", "--rouns", "2", "--verbose"], "--rounds"],
  [["debate", "Which", "one", "--rouns=2"], "--rounds=2"],
  ["debate --preset architecure Which?", "architecture"],
  ["debate --models scripted/aplha Which?", "scripted/alpha"],
  ["ask --models gama Which?", "scripted/gamma"],
  ["ask --models scriptd/beta Which?", "scripted/beta"],
  ["lab --workflow blind-review", "blind_review"],
  ["completion zhs", "zsh"],
])("%j is answered with %s, and costs nothing", async (line, meant) => {
  const t = inProcess()
  await expect(t.moot(line)).rejects.toThrow(`Did you mean "${meant}"?`)
  expect([...t.calls, ...t.sideCalls]).toEqual([])
})

test("a name that is near nothing gets no guess, and another program's flag stays in the text", async () => {
  const t = inProcess()
  for (const line of ["frobnicate", "debate --models other/model Which?"])
    await expect(t.moot(line)).rejects.toThrow(/^Unknown \w+ "[\w/]+"\. Choose from/)
  expect((await t.json(["debate", "Should", "we", "push", "--force"])).topic).toBe("Should we push --force")
})

test("a mistyped setting gets a guess too", async () => {
  await expect(inProcess({ settings: { modles: [] } }).moot("debate Which?")).rejects.toThrow('Did you mean "models"?')
})

test("--out picks its format by the extension, and --format goes before it", async () => {
  const t = inProcess()
  await t.moot("debate Which?")
  const opening = async (flags) => {
    await t.moot(`export ${flags}`)
    return readFileSync(join(t.root, flags.split(" ").at(-1)), "utf8").slice(0, 9)
  }
  const cases = {
    "--out r.html": "<!doctype",
    "--out R.HTM": "<!doctype",
    "--out r.json": '{\n  "form',
    "--out r.jsonl": '{"format"',
    "--out r.adr.md": "---\nstatu",
    "--out r.txt": "# Which?\n",
    "--format md --out s.html": "# Which?\n",
  }
  for (const [flags, expected] of Object.entries(cases))
    expect([flags, await opening(flags)]).toEqual([flags, expected])
  await expect(t.moot("export --out r.pdf")).rejects.toThrow("print that from a browser")
  expect(existsSync(join(t.root, "r.pdf"))).toBe(false)
})
