export async function timed(work) {
  const began = performance.now()
  await work()
  return performance.now() - began
}

export const middle = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]

export async function median(times, work) {
  const samples = []
  while (samples.length < times) samples.push(await timed(work))
  return middle(samples)
}

/** Prints rows as a markdown table. */
export function report(title, rows) {
  const cell = (value = "") => (typeof value === "number" ? Number(value.toFixed(value < 20 ? 2 : 0)) : value)
  const columns = [...new Set(rows.flatMap(Object.keys))]
  const lines = [columns, columns.map(() => "---"), ...rows.map((row) => columns.map((column) => cell(row[column])))]
  console.log(`\n## ${title}\n\n${lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n")}`)
}
