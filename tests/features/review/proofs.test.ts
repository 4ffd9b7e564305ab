import { expect, test } from "bun:test"
import { chmodSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import { runLine } from "../../../lib/commands/dispatch.ts"
import { readFindings } from "../../../lib/features/review/findings/read.ts"
import { applyEdits } from "../../../lib/replies/edits.ts"
import { copiesFolder } from "../../../lib/workspace/copy/folders.ts"
import { expectEveryCutResumes } from "../../support/cut.ts"
import { reviewedProject } from "../../support/reviewing.ts"
import { sandboxEnv, withProof } from "../../support/sandbox.ts"
import { scratch, until, write } from "../../support/scratch.ts"
import { finding } from "../../support/scripts.ts"

const RIGHT = "add() {\n  echo $(($1 + $2))\n}\n\ndouble() {\n  echo $(($1 * 2))\n}\n"
const WRONG = RIGHT.replace("$1 + $2", "$1 - $2")
const SCRIPT = 'source <(tr -d "\\r" < sum.sh); got=$(add 2 1); echo "add gave $got"; test $got = 3'
const ADDS = finding({ title: "add subtracts", file: "sum.sh", quote: "echo $(($1 - $2))" })
const PROVED = withProof(ADDS, SCRIPT, "  echo $(($1 - $2))\n}", "  echo $(($1 + $2))\n}")

/** Alpha gives `reply` while the fault is in its diff, and every check confirms. */
function proving(reply = PROVED, { check = "confirmed", files = {}, ...rest } = {}) {
  const env = sandboxEnv()
  const script = (call) => {
    if (call.phase === "check") return `EVIDENCE: sum.sh:2\nCHECK: ${check}`
    return call.model === "alpha" && /^\d+ \+.*\$1 - \$2/m.test(call.prompt) ? reply : "NONE FOUND"
  }
  const t = reviewedProject({ files: { "sum.sh": RIGHT, ...files }, script, env, ...rest })
  return Object.assign(t, { env, read: () => readFileSync(join(t.root, "sum.sh"), "utf8") })
}

test("a finding is proved by running it, comes first, and its checker sees the script, the output and the patch", async () => {
  const t = proving(
    `${finding({ title: "It may crash", severity: "critical", file: "sum.sh", quote: "double() {" })}\n${PROVED}`,
  )
  const { findings, outcome } = await t.review({ "sum.sh": WRONG }, "--prove")
  expect(outcome).toBe("request_changes")
  expect(findings.map(({ title, proved }) => [title, proved])).toEqual([
    ["add subtracts", true],
    ["It may crash", false],
  ])
  expect(findings[0].members[0].proof).toMatchObject({ exit: 1, output: "add gave 1", base: { exit: 0 } })

  const check = t.calls.find(({ phase, prompt }) => phase === "check" && prompt.includes("<proof>"))
  const { text } = await t.moot("show")
  for (const part of [SCRIPT, "add gave 1", "+  echo $(($1 + $2))", "Before the change it passes"]) {
    expect(check.prompt).toContain(part)
    expect(text).toContain(part)
  }
  expect(text.indexOf("## Proved")).toBeLessThan(text.indexOf("## Confirmed"))
  expect(t.read()).toBe(WRONG)
  await until(() => readdirSync(copiesFolder(t.env)).length === 0)
})

test.each([
  ["passes", withProof(ADDS, "true", "$1 - $2", "$1 + $2")],
  ["no_patch", withProof(ADDS, SCRIPT)],
  ["no_patch", withProof(ADDS, SCRIPT, "not in the file", "x")],
  ["no_patch", withProof(ADDS, SCRIPT, "echo", "printf")],
  ["patch_fails", withProof(ADDS, "exit 1", "$1 - $2", "$1 + $2")],
  // It would pass the second time if a copy were used twice.
  ["patch_fails", withProof(ADDS, "test -e seen || { touch seen; false; }", "$1 - $2", "$1 + $2")],
])("a proof that ends as %s leaves its finding to stand as any other", async (result, reply) => {
  const t = proving(reply)
  const { findings } = await t.review({ "sum.sh": WRONG }, "--prove")
  expect(findings).toMatchObject([
    { proved: false, state: "confirmed", blocks: true, members: [{ proof: { result } }] },
  ])
  expect(t.calls.at(-1).prompt).not.toContain("<proof>")
  expect((await t.moot("show")).text).toContain("Not proved: its script")
})

test("a checker can refute a proved finding, and can read the file as it was", async () => {
  const t = proving(PROVED, { check: "refuted", files: { "gone.txt": "old\n" } })
  const { script } = t
  const read = []
  t.script = async (call) => {
    for (const path of call.phase === "check" ? ["sum.sh", "gone.txt"] : [])
      read.push(await call.reader.call("moot_read_before", { path }))
    return script(call)
  }
  t.git("rm", "-q", "gone.txt")
  expect(await t.review({ "sum.sh": WRONG }, "--prove")).toMatchObject({
    outcome: "approve",
    findings: [{ proved: true, state: "refuted" }],
  })
  expect(read).toEqual([expect.stringContaining("$1 + $2"), expect.stringContaining("no such file")])
  await expect(t.moot("apply 1")).rejects.toThrow("no open finding 1 with a patch")
})

test("without --prove no script runs, and that review does not stand in for one with it", async () => {
  const t = proving()
  expect((await t.review({ "sum.sh": WRONG })).findings).toMatchObject([{ proved: false }])
  expect(t.calls[0].prompt).not.toContain("PROOF")
  expect(existsSync(copiesFolder(t.env))).toBe(false)
  expect((await t.review({}, "--prove")).findings).toMatchObject([{ number: 1, proved: true }])
  expect([(await t.review()).findings[0].proved, t.calls]).toEqual([true, []])
})

test("the index and a commit are proved as they are, whatever the work tree holds", async () => {
  const t = proving()
  write(t.root, { "sum.sh": WRONG })
  t.git("add", "sum.sh")
  expect((await t.review({ "sum.sh": RIGHT }, "--prove --staged")).findings).toMatchObject([{ proved: true }])
  t.git("commit", "-qm", "subtract")
  expect((await t.review({}, "--prove --full --commit HEAD")).findings).toMatchObject([{ proved: true }])
})

test("a later review runs an open proof before any model, and asks none about it", async () => {
  const t = proving(PROVED, { settings: { prove: true } })
  await t.review({ "sum.sh": WRONG, "a.txt": "a\n" })
  const types = () => t.run().events.map(({ type, decision }) => decision?.kind ?? type)

  expect((await t.review({ "a.txt": "b\n" })).findings).toMatchObject([
    { proved: true, status: "open", state: "confirmed" },
  ])
  expect([t.phases(), types()[1]]).toEqual([["review", "review"], "proof"])
  const renamed = await t.review({ "sum.sh": WRONG.replace("add()", "plus()") })
  expect(renamed.findings).toMatchObject([{ proved: false, blocks: true }])
  expect(t.phases()).toContain("check")
  expect(await t.review({ "sum.sh": `${RIGHT}# mended\n` })).toMatchObject({
    outcome: "approve",
    findings: [{ state: "fixed" }],
  })
  expect(t.phases()).toEqual(["review", "review"])
})

test("a review resumes after every event, and runs no recorded proof again", async () => {
  const t = proving()
  await t.review({ "sum.sh": WRONG }, "--prove")
  await expectEveryCutResumes(t, { "sum.sh": WRONG }, t.env)
})

test("apply keeps line endings and modes, takes several of a file's patches, and refuses a file that has moved on", async () => {
  const triples = finding({ title: "double triples", file: "sum.sh", quote: "echo $(($1 * 3))" })
  const t = proving(PROVED + withProof(triples, "! grep -q '* 3' sum.sh", "$1 * 3", "$1 * 2"))
  const saved = `\uFEFF# Sums\n${WRONG.replace("* 2", "* 3")}`.replaceAll("\n", "\r\n")
  chmodSync(join(t.root, "sum.sh"), 0o775)
  await t.review({ "sum.sh": saved }, "--prove")

  write(t.root, { "sum.sh": `${saved}# later\r\n` })
  await expect(t.moot("apply 1")).rejects.toThrow("sum.sh has moved on")
  write(t.root, { "sum.sh": saved })
  await expect(t.moot("apply")).rejects.toThrow("These have one: 1, 2.")
  await expect(runLine("apply 1", { ...t.context(), isModelsShell: true })).rejects.toThrow("Only the user")
  expect(t.read()).toBe(saved)

  await t.moot("apply 2")
  await expect(t.moot("apply 2")).rejects.toThrow("applied already")
  await t.moot("apply 1")
  expect(t.read()).toBe(`\uFEFF# Sums\n${RIGHT}`.replaceAll("\n", "\r\n"))
  expect([statSync(join(t.root, "sum.sh")).mode & 0o777, t.git("diff", "--cached")]).toEqual([0o775, ""])
})

test("an imported review changes no file, and its fork runs no code", async () => {
  const t = proving()
  await t.review({ "sum.sh": WRONG }, "--prove")
  const other = proving(PROVED, {
    files: { "sum.sh": WRONG, "run.jsonl": (await t.moot("export --format jsonl")).text },
  })
  await other.moot("import run.jsonl")
  await expect(other.moot("apply 1 --run last")).rejects.toThrow("from another machine")
  await other.moot("fork --note Again")
  expect([other.calls.length > 0, existsSync(copiesFolder(other.env))]).toEqual([true, false])
})

test("--fix hands the proof to the agent", async () => {
  const t = proving()
  write(t.root, { "sum.sh": WRONG })
  const prompts = []
  const chat = { prompt: async (text) => void prompts.push(text) }
  await (await runLine("review --prove --fix", { ...t.context("chat"), chat })).afterwards()
  expect(prompts).toEqual([expect.stringMatching(/<proof>.*add 2 1.*add gave 1.*\+ {2}echo/s)])
})

test("a missing sandbox refuses the run before any spending, and doctor says so", async () => {
  const path = scratch()
  const t = proving(PROVED, { env: sandboxEnv({ PATH: path }) })
  await expect(t.review({ "sum.sh": WRONG }, "--prove")).rejects.toThrow("sudo apt install bubblewrap")
  expect([t.calls, existsSync(join(t.root, ".moot"))]).toEqual([[], false])
  expect(await t.json("doctor")).toMatchObject({ sandbox: expect.stringContaining("not installed"), faults: [] })
  t.settings.prove = true
  expect((await t.json("doctor")).faults).toEqual([expect.stringContaining("not installed")])
})

test.each([
  ["bold labels", (text) => text.replace(/^(PROOF|PATCH):/gm, "**$1:**")],
  ["a fence on the label's line", (text) => text.replace(/^(PROOF|PATCH):\n/gm, "$1: ")],
  ["words before the fence", (text) => text.replace("PROOF:", "PROOF: I ran this, and it fails.\n")],
  ["indented blocks", (text) => text.replace(/(?<=PROOF:.*)\n(?!PATCH)/gs, "\n  ")],
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["no fence around the patch", (text) => text.replace(/```\n(<.*REPLACE\n)```/s, "$1")],
  ["its output after the script", (text) => text.replace("PATCH:", "It prints:\n```\nadd gave 1\n```\nPATCH:")],
])("a proof is read with %s", (_, stray) => {
  const [{ script, edits }] = readFindings(stray(PROVED)).findings
  expect([script, edits]).toEqual([SCRIPT, [{ search: "  echo $(($1 - $2))\n}", replace: "  echo $(($1 + $2))\n}" }]])
})

test('"Proof:" without a block stays in the explanation', () => {
  const [{ why, script }] = readFindings(ADDS.replace("\nFIX", "\nProof: 2 - 1 is not 3.\nFIX")).findings
  expect([why, script]).toEqual([expect.stringContaining("2 - 1"), undefined])
})

test("a script that passes because its file has moved does not call the finding fixed", async () => {
  const t = proving(withProof(ADDS, 'source ./sum.sh; test "$(add 2 1)" != 1', "$1 - $2", "$1 + $2"))
  await t.review({ "sum.sh": WRONG }, "--prove")
  t.git("mv", "sum.sh", "math.sh")
  expect((await t.review({}, "--prove")).outcome).toBe("request_changes")
})

test("a patch proves nothing by changing the line endings that git checks out", async () => {
  const reply = withProof(ADDS, ". ./sum.sh", "add() {", "# harmless\nadd() {")
  const t = proving(reply, { files: { ".gitattributes": "* text eol=crlf\n" } })
  expect((await t.review({ "sum.sh": WRONG }, "--prove")).findings[0].members[0].proof.result).toBe("patch_fails")
})

test.each([`password="xK9mQ2vL7pR4tZ8w"; ${SCRIPT}`, `echo '\0'; ${SCRIPT}`])("%j is not run", async (script) => {
  const t = proving(withProof(ADDS, script, "$1 - $2", "$1 + $2"))
  const { findings } = await t.review({ "sum.sh": WRONG }, "--prove")
  expect(findings).toMatchObject([{ proved: false, blocks: true, members: [{ proof: { result: "not_run" } }] }])
})

test("a script prints neither a masked value nor a file that the change takes out of git", async () => {
  const script = `cat local.conf; . ./sum.sh; echo "got $token"; ${SCRIPT}`
  const t = proving(withProof(ADDS, script, "$1 - $2", "$1 + $2"), { files: { "local.conf": "purple otter\n" } })
  t.git("rm", "-q", "--cached", "local.conf")
  const edits = { "sum.sh": `${WRONG}token="xK9mQ2vL7pR4tZ8wAb12"\n`, ".gitignore": "local.conf\n" }
  expect((await t.review(edits, "--prove")).findings[0].proved).toBe(true)
  expect((await t.moot("export --format jsonl")).text).not.toMatch(/purple otter|xK9mQ2vL7/)
})

test("apply takes all of a file's patches, and one that two findings share only once", async () => {
  const names = "apple brick cloud drum eagle flute grape house igloo joker".split(" ")
  const about = (title, quote) => finding({ title, file: "sum.sh", quote })
  const t = proving(
    names
      .map((name) => withProof(about(name, `${name}=1`), "true", `${name}=1`, `${name}=1\nexport ${name}`))
      .join("") + withProof(about("Overflows", "double() {"), "true", "joker=1\n\n", "joker=1\nexport joker\n\n"),
  )
  const fileWith = (after) => `${WRONG}${names.map((name) => `${name}=1\n${after(name)}\n\n\n\n`).join("")}# pasted\r\n`
  const { findings } = await t.review({ "sum.sh": fileWith(() => "") }, "--prove")
  const replies = []
  for (const { number } of findings) replies.push(await t.moot(`apply ${number}`).then(() => "applied", String))
  expect(replies.filter((reply) => reply !== "applied")).toEqual([expect.stringContaining("applied already")])
  expect(t.read()).toBe(fileWith((name) => `export ${name}\n`))
})

test("a patch with two dividers, or one that quotes half a word, does not fit", () => {
  expect(readFindings(withProof(ADDS, "true", "Returns\n=======\nIt", "x")).findings[0].edits).toBeUndefined()
  expect(applyEdits("limit=100\n", [{ search: "limit=1", replace: "limit=5" }])).toBeNull()
})

test("a fork at a repair counts what the new repair finds, though a later turn is kept", async () => {
  const t = proving(ADDS)
  await t.review({ "sum.sh": WRONG, "a.txt": "a\n" })
  t.script = async ({ phase, key }) => {
    if (phase !== "check") return key === "review/beta" ? "Looks fine to me." : "NONE FOUND"
    await until(() => t.run().decisions.has("placed/review"))
    return "EVIDENCE: sum.sh:2\nCHECK: refuted"
  }
  expect((await t.review({ "sum.sh": `${RIGHT}rm -rf $dir/\n` })).outcome).toBe("approve")
  t.script = ({ phase, key }) =>
    phase === "check"
      ? `EVIDENCE: sum.sh:2\nCHECK: ${key.startsWith("recheck") ? "refuted" : "confirmed"}`
      : finding({ title: "It deletes everything", file: "sum.sh", quote: "rm -rf $dir/" })
  expect((await t.json("fork --at repair/review/beta")).outcome).toBe("request_changes")
})
