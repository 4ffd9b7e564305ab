/** The number that each line of a patch has in the new file, or would have if it had stayed. 0 in the header. */
export function newLineNumbers(lines: readonly string[]): number[] {
  let next = 0
  return lines.map((line) => {
    const hunk = /^@@ -\S+ \+(\d+)/.exec(line)
    if (hunk) next = Math.max(1, Number(hunk[1]))
    if (hunk || next === 0 || line.startsWith("\\")) return 0
    return line.startsWith("-") ? next : next++
  })
}
