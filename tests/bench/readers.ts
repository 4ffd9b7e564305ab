import { join } from "node:path"
import * as fc from "fast-check"
import { cases } from "../support/cases.ts"
import { READERS } from "../support/readers.ts"
import { REPO } from "../support/scratch.ts"
import { MOOT, start } from "../support/shell.ts"
import { median, report, timed } from "./measure.ts"

export async function readers() {
  const texts = [...cases("votes"), ...cases("stances")].map(({ content }) => content)
  const input = (count) =>
    JSON.stringify({
      messages: Array.from({ length: count }, (_, index) => ({
        agent_name: `agent${index % 5000}`,
        content: `${texts[index % texts.length]} `,
      })),
    })
  const env = { PATH: `${join(REPO, "node_modules/.bin")}:/usr/bin:/bin` }
  const rows = []
  for (const name of ["calculateVotingConsensus", "calculateDeliberationConsensus", "extractVotes", "extractStances"]) {
    const row = { Function: name }
    for (const count of [3, 10_000, 100_000]) {
      const stdin = input(count)
      row[`${count} messages, ms`] = await median(count > 3 ? 1 : 7, () =>
        start([MOOT, "consensus", name, "-"], { cwd: REPO, env, stdin }),
      )
    }
    rows.push(row)
  }
  report("moot consensus, whole process", rows)

  // A slow pattern shows as a short motif repeated. Each piece alone is tried, then seeded pairs and triples.
  const motifs = [
    ...READERS.pieces,
    ...fc
      .sample(fc.array(fc.constantFrom(...READERS.pieces), { minLength: 2, maxLength: 3 }), { seed: 11, numRuns: 120 })
      .map((pieces) => pieces.join("")),
  ]
  const slowest = []
  for (const [name, read] of Object.entries(READERS.all)) {
    let worst = { ms: 0 }
    for (const motif of motifs) {
      for (const opening of ["", "@ricks FINDING: x\nFILE: VOTE: YES PLAN:"]) {
        const text = (chars) => `${opening}${motif.repeat(chars / motif.length)}x`
        const ms = await timed(() => read(text(20_000)))
        if (ms > worst.ms) worst = { ms, motif, text }
      }
    }
    slowest.push({
      Reader: name,
      "Worst motif": JSON.stringify(worst.motif),
      "20 kB, ms": worst.ms,
      "200 kB, ms": await timed(() => read(worst.text(200_000))),
    })
  }
  report("Readers on their worst fuzzed input", slowest)
}
