import { expect, test } from "bun:test"
import { expectEveryCutResumes } from "../../support/cut.ts"
import { failing, inProcess } from "../../support/in-process.ts"

const sideOf = ({ prompt }) => /Your side: .*/.exec(prompt)?.[0] ?? ""
const inRound = (t, round) => t.calls.filter((call) => call.round === round && call.phase !== "repair")
const voting = (ballots) => (call) => (call.phase === "verdict" ? "The verdict." : `Because.\n${ballots(call)}`)

test("every alternative that the topic names gets a seat that is told its side", async () => {
  const t = inProcess({
    sides: () =>
      "Here they are:\n- **SIDE:** Keep the SDK\nSIDE: Write it by hand\nSIDE: keep the SDK.\nSIDE: Use tmcp",
    script: voting(() => "VOTE: B"),
  })
  const { text } = await t.moot("debate Keep the SDK, write it by hand, or use tmcp?")
  expect(inRound(t, 1).map(sideOf)).toEqual(
    ["Keep the SDK", "Write it by hand", "Use tmcp"].map((side) => `Your side: argue for "${side}".`),
  )
  expect(sideOf(inRound(t, 2)[0])).toBe('Your side: argue against "Write it by hand", and for "Keep the SDK".')
  expect(text).toContain("| B. Write it by hand | 3 (advocate, critic, advocate-2) |")
  await expectEveryCutResumes(t)
})

test("a vote for both of two rival sides is no ballot", async () => {
  const t = inProcess({ sides: () => "SIDE: Yes\nSIDE: No", script: voting(() => "VOTE: A, B") })
  expect(await t.json("debate --rounds 2 Ship it?")).toMatchObject({
    outcome: "split",
    tallies: [{ agreement: 0 }, { agreement: 0 }],
  })
})

test.each([["NONE"], ["I would keep the SDK."], [failing()]])(
  "without named sides (%j) the two seats still differ",
  async (reply) => {
    const t = inProcess({
      sides: () => reply,
      script: voting(({ round }) => (round === 1 ? "POSITION: Keep it" : "VOTE: A")),
    })
    await t.moot("debate --agents advocate,critic,researcher Keep it?")
    expect(t.sideCalls).toHaveLength(1)
    expect(inRound(t, 1).map(sideOf)).toEqual([expect.stringContaining("first"), expect.stringContaining("second"), ""])
    expect(inRound(t, 2).map(sideOf)).toEqual(["", expect.stringContaining('against "Keep it"'), ""])
  },
)

test("two wordings of one position are one row, in every round", async () => {
  const opening = { advocate: "POSITION: Write it by hand", critic: "POSITION: Drop the SDK" }
  const later = { advocate: "VOTE: A, B", critic: "VOTE: B" }
  const t = inProcess({ script: voting(({ seat, round }) => (round === 1 ? opening : later)[seat]) })
  const { tallies } = await t.json("debate What now?")
  expect(tallies.map(({ choices }) => choices)).toEqual(
    Array(2).fill([{ letter: "B", text: "Drop the SDK", seats: ["advocate", "critic"] }]),
  )
})

test("every named model and every option gets a seat", async () => {
  const models = "--models scripted/alpha,scripted/beta,scripted/gamma"
  for (const line of [
    `debate ${models}`,
    "debate --option x --option y --option z",
    `discuss --agents bridge,critic ${models}`,
  ]) {
    const t = inProcess()
    await t.moot(`${line} --rounds 1 Which?`)
    expect(new Set(inRound(t, 1).map((call) => call.model + sideOf(call))).size).toBe(3)
  }
})

test("seats without a side hear of none, and the judge has a system prompt of its own", async () => {
  const t = inProcess()
  await t.moot("discuss --agents advocate,critic --option x --option y Which?")
  expect([t.sideCalls, t.calls.filter(({ prompt }) => /\bside\b/.test(prompt))]).toEqual([[], []])
  expect(t.calls.at(-1).system).not.toBe(inRound(t, 2)[0]?.system ?? t.calls[0].system)
  expect(t.calls.at(-1).system).toContain("judge")
})
