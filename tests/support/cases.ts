import { readFileSync } from "node:fs"
import { join } from "node:path"

export function readJsonl(path) {
  return readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
}

export const cases = (name) => readJsonl(join(import.meta.dir, `../fixtures/cases/${name}.jsonl`))
