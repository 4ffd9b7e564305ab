import { expect, test } from "bun:test"
import { marked } from "marked"
import { failing, inProcess } from "../support/in-process.ts"
import { commitAll, write } from "../support/scratch.ts"
import { codeReviewing, debater, finding, isVerdict, planning, reviewing } from "../support/scripts.ts"

const settings = { models: ["scripted/alpha", "scripted/beta", "scripted/gamma"], consensus: { threshold: 0.6 } }
const firstSection = (text) => text.split(/^## /m)[1]
const headings = (text) => text.match(/(?<=^## ).*/gm)

const EVIDENCE = `${"The index is rebuilt on every write. ".repeat(30)}\n\n1. Run this:\n   \`\`\`sql\n   SELECT a[0];\n   \`\`\`\n2. The last word.`

test("the first section has the verdict, its firmness, the dissent, who came over and what to do, however long the rest", async () => {
  const ballots = { advocate: "AA", critic: "BB", reviewer: "BA" }
  const verdict = `# Verdict\n\n**Use X.** It is simpler.\n\n${"More of the reasons follow here.\n".repeat(80)}The end.`
  const script = (call) =>
    isVerdict(call) ? verdict : `As ${call.seat} I say so. ${EVIDENCE}\nVOTE: ${ballots[call.seat][call.round - 1]}`
  const t = inProcess({ script, settings })
  const context = "Background. ".repeat(500)
  await t.moot(`debate --agents advocate,critic,reviewer --option X --option Y --context "${context}" Which?`)
  for (const { text } of [await t.moot("show"), await t.moot("export")]) {
    const first = firstSection(text)
    expect(text.indexOf(first) + first.length).toBeLessThan(1500)
    expect(first).toMatch(
      /Use X\. It is simpler\..*How firm:\*\* Consensus after 2 rounds: 2 of 3 seats backed "X".*Disagreed:\*\* critic \(scripted\/beta\) backs "Y": “As critic I say so\..*Changed their mind:\*\* reviewer \(scripted\/gamma\) came over from "Y" in round 2.*Next:.*moot followup/s,
    )
    expect(marked(text)).toMatch(
      /Verdict in full.*The end\..*<h2>Dissent.*<ol>.*SELECT a\[0\];.*The last word.*<h2>Materials/s,
    )
  }
  expect((await t.moot("show")).text).toMatch(/\n- Time: .* Cost: \$[\d.]+\n$/)
  expect(t.summary().changed).toEqual([{ seat: "reviewer", from: "Y", to: "X", round: 2 }])
})

test("a tie has sides and no dissenter, and says that the judge chose", async () => {
  const t = inProcess({ script: debater(99), settings })
  const { text, json } = await t.moot("debate Which?")
  expect(headings(text)).toEqual(["Verdict", "Tally", "The sides", "Run"])
  expect(firstSection(text)).toMatch(/a tie between.*advocate.*critic.*the judge's own choice.*moot fork \w+ --note/s)
  expect(text).not.toContain("Disagreed")
  expect(json().tie).toBe(true)
})

test("our points do not continue a list that the verdict ends in", async () => {
  const t = inProcess({ script: (call) => (isVerdict(call) ? "Use X:\n- it is simple" : debater()(call)) })
  expect(marked((await t.moot("debate Which?")).text)).toMatch(
    /it is simple<\/li>\s*<\/ul>\s*<ul>\s*<li><strong>How firm/,
  )
})

test("a provisional result says what that means, and Stats count the same failed turns", async () => {
  const t = inProcess({ script: (call) => (call.model === "gamma" ? failing("auth") : debater()(call)), settings })
  const { text } = await t.moot("debate --agents advocate,critic,reviewer Which?")
  expect(firstSection(text)).toContain("The result is provisional: reviewer failed, and might have changed it.")
  expect(text).toMatch(/reviewer \(scripted\/gamma\) failed in 2 turns\. The provider refused the login.*\/connect/)
  expect((await t.moot("export")).text).toMatch(
    /\| Answers \| Failed turns \| Failed requests .*\| reviewer \| 0 \| 2 \| 1 \|/s,
  )
})

test("a pause says what to mend for each seat, and a resume that succeeds forgets it", async () => {
  const kinds = { beta: "auth", gamma: "overflow" }
  const t = inProcess({
    script: (call) => (kinds[call.model] ? failing(kinds[call.model]) : debater()(call)),
    settings,
  })
  expect(firstSection((await t.moot("discuss Which?")).text)).toMatch(
    /^Paused.*beta.*out of credit.*Log in again.*gamma.*too long for the model.*Attach less.*Once that is mended.*moot resume/s,
  )
  t.script = debater()
  expect((await t.moot("resume")).text).not.toMatch(/failed|provisional/i)
})

test("ricks gives each reviewer's reason whole, and says who is still against", async () => {
  const script = (call) =>
    call.seat === "reviewer-2" ? `REASON: It has no index. ${EVIDENCE}\nPLAN:\nstep 1\nindex` : reviewing()(call)
  const { text } = await inProcess({ script, settings }).moot("ricks --rounds 1 Plan it")
  expect(firstSection(text)).toMatch(/Disagreed:\*\* reviewer-2 .*“It has no index\..*Next:.*--rounds 6/s)
  expect(marked(text)).toMatch(/Open objections.*<ol>.*SELECT a\[0\];.*The last word/s)
})

test("a review names what blocks, who refuted what, and keeps a check's ruling", async () => {
  const t = inProcess({ settings })
  write(commitAll(t.root), { "sum.js": "i <= list.length\neval(list)\n" })
  const reviews = { alpha: finding(), beta: finding({ title: "It evaluates input", quote: "eval(list)" }) }
  t.script = (call) => {
    const result = call.prompt.includes("It evaluates input") ? "refuted" : "confirmed"
    return codeReviewing(reviews, `EVIDENCE: ${EVIDENCE}\nCHECK: ${result}`)(call)
  }
  const { text } = await t.moot("review")
  expect(firstSection(text)).toMatch(
    /Request changes.*1\. The loop reads past.*1 confirmed by a check.*refuted finding 2, by beta: “The index.*moot dismiss/s,
  )
  expect(text).toMatch(/### 2\. Refuted \(claimed as major\).*The last word\.\nCHECK: refuted/s)
})

test("a blind review names a reviewer that preferred another plan, and its exports hold the plans", async () => {
  const contrary = (call) => planning()(call).replace(/=(\d+)/g, (_, mark) => `=${{ 8: 6, 6: 7 }[mark] ?? mark}`)
  const t = inProcess({ script: (call) => (call.model === "gamma" ? contrary : planning())(call) })
  t.settings = { models: [...settings.models, "scripted/delta", "scripted/lead"] }
  await t.moot("lab --workflow plan Add login")
  expect(firstSection((await t.moot("lab --workflow blind_review")).text)).toMatch(
    /put plan . \(scripted\/alpha.*Disagreed:\*\* gamma \(scripted\/gamma\) preferred plan . to plan ., by 7\.0 to 6\.0/s,
  )
  for (const format of ["md", "html", "adr", "json"])
    expect((await t.moot(`export --format ${format}`)).text.match(/Merit \d\./g)).toEqual(
      expect.arrayContaining(["Merit 8.", "Merit 6.", "Merit 4."]),
    )
})
