import { expect, test } from "bun:test"
import { expectEveryCutResumes } from "../../support/cut.ts"
import { failing, inProcess } from "../../support/in-process.ts"
import { debater } from "../../support/scripts.ts"

const answering = (otherwise) => (call) =>
  /^(?:followup|answer)$/.test(call.phase) ? `${call.seat} follows up.` : otherwise(call)

test("the same seats see the arguments and the verdict, and the runs are linked", async () => {
  const t = inProcess({
    script: answering(debater()),
    files: { "a.md": "LOAD" },
    settings: { models: ["scripted/alpha", "scripted/beta"] },
  })
  const { text, json } = await t.moot("debate --file a.md Which?")
  const parent = json().id
  expect(text).toContain(`\`moot followup --run ${parent} <question>\`\n`)
  t.settings = {}
  t.calls.length = 0
  const child = await t.json("followup And with no DBA?")
  expect(t.calls.map(({ seat, model }) => `${seat} ${model}`)).toEqual([
    "advocate alpha",
    "critic beta",
    "moderator lead",
  ])
  for (const { prompt } of t.calls)
    expect(prompt).toMatch(
      /LOAD.*And with no DBA\?.*critic argues in round 1.*critic argues in round 2.*Which\?\n\nUse PostgreSQL: the verdict/s,
    )
  expect(child).toMatchObject({ follows: parent, outcome: "answered", verdict: "moderator follows up." })
  expect((await t.moot("list")).text).toContain(`follow-up of ${parent}`)
  for (const format of ["md", "html", "json", "adr", "jsonl"])
    expect((await t.moot(`export --format ${format}`)).text).toContain(parent)
  for (const format of ["md", "html", "json"])
    expect((await t.moot(`export ${parent} --format ${format}`)).text).toContain(child.id)
  await expectEveryCutResumes(t)

  await t.moot("followup And then?")
  expect(t.calls.at(-1).prompt).toMatch(/the verdict\..*critic follows up.*no DBA\?\n\nmoderator follows up/s)
})

test("a lab run's seats are not named after their models, and the advisor answers alone", async () => {
  const t = inProcess({
    script: answering(() => "An answer."),
    settings: { models: ["scripted/alpha", "scripted/gamma"] },
  })
  await t.moot("ask Which?")
  await t.tool("advisor", { question: "Stuck" })
  t.calls.length = 0
  await t.moot("followup Why?")
  expect(
    t.calls.slice(0, 2).map(({ prompt }) => /alpha|gamma/.test(prompt.replace(/<project-files>.*files>/s, ""))),
  ).toEqual([false, false])
  await t.typed("advise What now?")
  await t.typed("advise And now?")
  t.calls.length = 0
  expect([(await t.json("followup Why?")).verdict, t.calls.length]).toEqual(["advisor follows up.", 1])
})

test("only a finished run is followed up", async () => {
  const t = inProcess({ script: () => failing() })
  await expect(t.moot("followup Why?")).rejects.toThrow(/No such run/)
  await t.moot("ask Which?")
  await expect(t.moot("followup Why?")).rejects.toThrow(/is paused/)
})
