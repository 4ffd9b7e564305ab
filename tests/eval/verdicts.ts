import { join } from "node:path"
import { readChoice } from "../../lib/rules/choice.ts"
import { lastWord, marker } from "../../lib/rules/marker.ts"
import { readJsonl } from "../support/cases.ts"

/* The ballots' marker reader on real reviews: `bun tests/eval/verdicts.ts <folders with reviews.jsonl>`. */

const values = ["APPROVE", "REQUEST_CHANGES", "COMMENT"].map((value) => [value.toLowerCase(), value])
const reviews = process.argv
  .slice(2)
  .flatMap((folder) => readJsonl(join(folder, "reviews.jsonl")))
  .filter(({ stub }) => !stub)
const read = (text) => lastWord(marker("verdict")(text), (value) => readChoice(value, values)) ?? null
const differing = reviews.filter(({ text, verdict_token }) => read(text) !== verdict_token)
for (const { path, text, verdict_token } of differing)
  console.log(path, { label: verdict_token, read: read(text), at: text.match(/.{0,80}verdict.{0,40}/gi) })
console.log(`Agrees with ${reviews.length - differing.length} of ${reviews.length} labels.`)
