import { expect, test } from "bun:test"
import { inProcess } from "../../support/in-process.ts"

const models = ["alpha", "beta", "gamma", "delta"].map((name) => `scripted/${name}`)

test.each([
  ["debate Which?", "NONE", "scripted/gamma, scripted/delta"],
  ["debate --option A --option B Which?", "NONE", "scripted/gamma, scripted/delta"],
  ["debate Which?", "SIDE: One\nSIDE: Two\nSIDE: Three", "scripted/delta"],
])("%s, with the sides %j, says in one notice that %s had no seat", async (line, sides, unseated) => {
  const { text, json } = await inProcess({ settings: { models }, sides: () => sides }).moot(line)
  expect(json().notices).toEqual([expect.stringMatching(new RegExp(`^${unseated} had no seat`))])
  expect(text.split(`${unseated} had no seat`)).toHaveLength(2)
})

test.each([
  ["debate --models alpha,beta,gamma Which?", { models }],
  ["discuss How?", { models }],
  ["debate Which?", {}],
])("%s has no such notice where every chosen model sits", async (line, settings) =>
  expect((await inProcess({ settings }).json(line)).notices).toEqual([]),
)
