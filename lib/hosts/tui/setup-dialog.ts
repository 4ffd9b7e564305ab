import * as v from "valibot"
import type { Context } from "../../commands/command.ts"
import { registry } from "../../features/index.ts"
import type { Option, Terminal } from "./port.ts"

const AS_TEXT = "as text"
const ROLES = ["judge", "advisor"] as const
const CHAT_MODEL = "the chat's model"

/** What `setup --json` gives. */
const Setup = v.object({
  template: v.string(),
  judge: v.nullable(v.string()),
  advisor: v.nullable(v.string()),
  models: v.array(
    v.object({
      id: v.string(),
      selected: v.boolean(),
      variant: v.nullable(v.string()),
      variants: v.array(v.string()),
      price: v.nullable(v.object({ input: v.number(), output: v.number() })),
    }),
  ),
})

/** Toggles models, and picks their variants, the judge and the advisor. Each choice is one of `setup`'s shortcuts, saved at once. */
export async function setupDialog(terminal: Terminal, context: () => Context): Promise<void> {
  const setup = async (text: string): Promise<v.InferOutput<typeof Setup>> =>
    v.parse(Setup, (await registry.verb("setup").run({ text }, context())).json?.())
  for (let current: string | undefined; ;) {
    const { models, template, ...holders } = await setup("")
    const options = models.flatMap(({ id, selected, variant, variants, price }): Option[] => [
      {
        title: `[${selected ? "x" : " "}] ${id}`,
        value: `toggle ${id}`,
        description: price ? `$${price.input} in, $${price.output} out` : "price unknown",
      },
      ...(selected && variants.length
        ? [{ title: `    variant: ${variant ?? "default"}`, value: `reasoning ${id}` }]
        : []),
    ])
    const roles = ROLES.map((role) => ({ title: `${role}: ${holders[role] ?? CHAT_MODEL}`, value: role }))
    current = await terminal.select({
      title: "Models for moot",
      options: [...options, ...roles, { title: "Edit all settings as text…", value: AS_TEXT }],
      current,
    })
    if (current === undefined) return
    if (current === AS_TEXT) return terminal.prefill(template)

    const role = ROLES.find((name) => name === current)
    const varied = models.find(({ id }) => current === `reasoning ${id}`)
    if (role) {
      const choices = [{ title: CHAT_MODEL, value: "none" }, ...models.map(({ id }) => ({ title: id, value: id }))]
      const model = await terminal.select({ title: `The ${role}`, options: choices, current: holders[role] ?? "none" })
      if (model !== undefined && model !== holders[role]) await setup(`${role} ${model}`)
    } else if (varied) {
      const choices = ["default", ...varied.variants].map((value) => ({ title: value, value }))
      const title = `Variant of ${varied.id}`
      const variant = await terminal.select({ title, options: choices, current: varied.variant ?? "default" })
      if (variant !== undefined) await setup(`${current} ${variant}`)
    } else await setup(current)
  }
}
