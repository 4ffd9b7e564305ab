import { join } from "node:path"
import { lettered, readDraftBallot, readOpenBallot, readOptionBallot } from "../../lib/features/discuss/read.ts"
import { readScores } from "../../lib/features/lab/read.ts"
import { readCheck, readFindings } from "../../lib/features/review/findings/read.ts"
import { readApproval } from "../../lib/features/ricks/read.ts"
import { withoutReasoning } from "../../lib/replies/reasoning.ts"
import { readJsonl } from "../support/cases.ts"

/* Whether recorded replies need a repair turn: `bun tests/eval/replies.ts <folder with replies.jsonl>`. */

const replies = readJsonl(join(process.argv[2], "replies.jsonl"))
const choices = lettered(["first", "second", "third"])

function read({ run, phase, text, reading }) {
  const answer = withoutReasoning(text)
  const draft = replies.find((other) => other.run === run && other.phase === "draft")?.text
  if (reading.kind === "approval") return readApproval(answer, "normalized", draft)
  if (reading.kind === "findings") return readFindings(answer)
  if (reading.kind === "check") return readCheck(answer)
  if (reading.kind === "scores")
    return readScores(
      answer,
      reading.plans.map(({ label }) => label),
    )
  if (phase !== "opening") return draft ? readDraftBallot(answer) : readOpenBallot(answer, choices)
  return reading.position ? readOpenBallot(answer, []) : readOptionBallot(answer, choices)
}

const gist = (reading) => [
  reading?.votes,
  Boolean(reading?.position),
  reading?.approved,
  reading?.plan,
  reading?.result,
  reading?.unread ?? 0,
  reading?.findings?.map(({ title, severity, file, line, quote }) => [title, severity, file, line, quote]),
  reading?.plans?.map(({ label, marks, comment }) => [label, marks, comment]),
]

const counted = replies.filter(({ reading }) => reading)
const differing = counted.filter((reply) => !Bun.deepEquals(gist(read(reply)), gist(reply.reading)))
for (const reply of differing)
  console.log(reply.run, reply.phase, reply.seat, read(reply) ? "reads otherwise" : "needs a repair")
console.log(`${counted.length - differing.length} of ${counted.length} replies that have a form read as recorded.`)
