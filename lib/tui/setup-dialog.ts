import type { Place } from "../actions/action.ts"
import { changeSetup, readSetup } from "../actions/setup.ts"
import type { Option, Terminal } from "./port.ts"

const AS_TEXT = "as text"

/** Toggles models and picks their variants. Each choice is one of `setup`'s shortcuts, saved at once. */
export async function setupDialog(terminal: Terminal, place: Place): Promise<void> {
  const connected = terminal.models()
  for (let current: string | undefined; ; ) {
    const { models, template } = readSetup(place, connected, "moot")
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
    current = await terminal.select({
      title: "Models for moot",
      options: [...options, { title: "Edit all settings as text…", value: AS_TEXT }],
      current,
    })
    if (current === undefined) return
    if (current === AS_TEXT) return terminal.prefill(template)

    const varied = models.find(({ id }) => current === `reasoning ${id}`)
    const variants = ["default", ...(varied?.variants ?? [])].map((value) => ({ title: value, value }))
    const variant = varied
      ? await terminal.select({
          title: `Variant of ${varied.id}`,
          options: variants,
          current: varied.variant ?? "default",
        })
      : ""
    if (variant !== undefined) changeSetup(place, connected, "moot", `${current} ${variant}`)
  }
}
