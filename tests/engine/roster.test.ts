import { expect, test } from "bun:test"
import { inProcess } from "../support/in-process.ts"

test("a model whose key is empty gives way to its own fallback, and to no other model", async () => {
  const models = ["house/big", "scripted/beta"]
  const t = inProcess({ catalog: { emptyKeys: ["HOUSE_API_KEY"] }, settings: { models } })
  await expect(t.moot("ask Which?")).rejects.toThrow(/house\/big is not connected.*HOUSE_API_KEY is empty/)
  models[0] = { model: "house/big", fallback: ["scripted/gamma"] }
  expect((await t.moot("ask Which?")).text).toContain("scripted/gamma took its place")
})

test("Zen's free model is never taken on OpenCode's guess", async () => {
  const free = { id: "opencode/free", variants: [], window: 100_000, output: 8000, price: null }
  const t = inProcess({
    catalog: { chatModel: { id: free.id, variant: null }, isChatModelGuessed: true, models: [free] },
  })
  await expect(t.moot("ask Which?")).rejects.toThrow("No model is chosen, and OpenCode would take opencode/free")
})

test("OpenCode's guess of the one provider's model stands, unless a key is empty", async () => {
  const ask = (emptyKeys) => inProcess({ catalog: { isChatModelGuessed: true, emptyKeys } }).json("advise Why?")
  expect((await ask([])).status).toBe("finished")
  await expect(ask(["HOUSE_API_KEY"])).rejects.toThrow(/No model is chosen.*HOUSE_API_KEY is empty/)
})

test("with two providers and no model chosen, the first seat's model is the judge", async () => {
  const { models } = await inProcess().host.catalog()
  const t = inProcess({
    catalog: { isChatModelGuessed: true, models: [...models, { ...models[0], id: "other/lead" }] },
  })
  await t.moot("ask --models scripted/beta,scripted/gamma Which?")
  expect(t.calls.map(({ model }) => model).toSorted()).toEqual(["beta", "beta", "gamma"])
})
