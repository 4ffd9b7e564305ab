import { join } from "node:path"
import { duplicateGroups } from "../../lib/features/review/findings/duplicates.ts"
import { readJsonl } from "../support/cases.ts"

/* Pair precision and recall of duplicate merging, by text alone: `bun tests/eval/duplicates.ts <folder with findings.jsonl>`. */

function measure(name, groupsOf) {
  const count = { right: 0, wrong: 0, missed: 0 }
  for (const { findings } of readJsonl(join(process.argv[2], "findings.jsonl"))) {
    const together = groupsOf(findings)
    const labelled = findings.filter(({ golden }) => golden.length)
    for (const [index, a] of labelled.entries()) {
      for (const b of labelled.slice(index + 1).filter(({ tool }) => tool !== a.tool)) {
        const same = a.golden.some((issue) => b.golden.includes(issue))
        if (together(a, b)) count[same ? "right" : "wrong"]++
        else if (same) count.missed++
      }
    }
  }
  const share = (others) => (count.right / (count.right + others)).toFixed(3)
  console.log(
    `${name}: precision ${share(count.wrong)}, recall ${share(count.missed)}, of ${count.right + count.missed} duplicate pairs`,
  )
}

const merges = (findings) => {
  const groups = duplicateGroups(findings.map((finding) => ({ text: finding.text, finding })))
  return (a, b) => groups.some((group) => [a, b].every((one) => group.some(({ finding }) => finding === one)))
}

measure("All of a pull request's findings", merges)
// Real runs have few reviewers, and so fewer findings to learn the weights of words from.
measure(
  "Two reviewers' findings",
  (findings) => (a, b) => merges(findings.filter(({ tool }) => tool === a.tool || tool === b.tool))(a, b),
)
measure("Two findings alone", () => (a, b) => merges([a, b])(a, b))
