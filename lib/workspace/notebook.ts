import * as v from "valibot"

const Cell = v.object({ cell_type: v.string(), source: v.union([v.string(), v.array(v.string())]) })
const Notebook = v.pipe(v.string(), v.parseJson(), v.object({ cells: v.array(Cell) }))

export const isNotebookName = (path: string): boolean => /\.ipynb$/i.test(path)

/** A Jupyter notebook's cells as plain text, without their outputs. Null if the bytes are no notebook. */
export function notebookCells(bytes: Uint8Array): string | null {
  const parsed = v.safeParse(Notebook, new TextDecoder().decode(bytes))
  if (!parsed.success) return null
  return parsed.output.cells
    .map(({ cell_type, source }) => `# %% [${cell_type}]\n${[source].flat().join("")}\n`)
    .join("")
}

/** The text that models get of a file. */
export function readableText(path: string, bytes: Uint8Array): string {
  return (isNotebookName(path) ? notebookCells(bytes) : null) ?? new TextDecoder().decode(bytes)
}
