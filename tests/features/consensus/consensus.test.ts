import { expect, test } from "bun:test"
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import * as fc from "fast-check"
import {
  calculateDeliberationConsensus,
  calculateVotingConsensus,
  extractStances,
  extractVotes,
} from "opencode-moot/consensus"
import { readStance, readVote } from "../../../lib/features/consensus/read-side.ts"
import { registry } from "../../../lib/features/index.ts"
import { skillNamed } from "../../../lib/hosts/opencode/skills.ts"
import { cases } from "../../support/cases.ts"
import { inProcess } from "../../support/in-process.ts"
import { READERS } from "../../support/readers.ts"
import { REPO } from "../../support/scratch.ts"
import { MOOT } from "../../support/shell.ts"

const said = (...pairs) => pairs.map(([agent_name, content]) => ({ agent_name, content }))

test.each([
  ["votes", readVote, 1],
  ["stances", readStance, 1],
  ["more-votes", readVote, 0.9],
  ["more-stances", readStance, 0.9],
])("the %s cases have no misread", (name, read, least) => {
  const results = cases(name).map(({ content, expected }) => ({ content, expected, got: read(content) ?? null }))
  expect(results.filter(({ got, expected }) => got !== null && got !== expected)).toEqual([])
  expect(results.filter(({ got, expected }) => got === expected).length / results.length).toBeGreaterThanOrEqual(least)
})

test("the four examples give their documented values", () => {
  expect(
    calculateVotingConsensus({
      messages: said(["proponent", "vote: yes"], ["opponent", "vote: no"], ["moderator", "vote: yes"]),
      threshold: 0.6,
    }),
  ).toEqual({
    achieved: true,
    agreement_ratio: 2 / 3,
    summary:
      "Voting Consensus (threshold: 60%)\n- Total votes: 3\n- Yes votes: 2\n- Agreement: 66.7%\n- Result: ACHIEVED\n\nVotes:\n- Yes (2): proponent, moderator\n- No (1): opponent\n",
    votes: { proponent: true, opponent: false, moderator: true },
  })
  const messages = said(["agent1", "round: 1, stance: support"], ["agent2", "round: 1, stance: oppose"])
  expect(calculateDeliberationConsensus({ messages, max_rounds: 5, convergence_threshold: 0.8 })).toEqual({
    achieved: false,
    agreement_ratio: 0,
    summary:
      "Deliberation Consensus\n- Max Rounds: 5\n- Convergence Threshold: 80%\n- Final Convergence: 0.0%\n- Result: NOT ACHIEVED\n\nRound Progress:\n- Round 1: 0.0% convergence\n\nNote: Max rounds reached without convergence.\n",
    convergence_history: [0],
    rounds_count: 1,
  })
  expect(
    extractVotes({ messages: said(["proponent", "I vote yes on this proposal"], ["opponent", "My vote is no"]) }),
  ).toEqual({ proponent: true, opponent: false })
  expect(
    extractStances({
      messages: said(["agent1", "My stance is support for this idea"], ["agent2", "I oppose this proposal"]),
    }),
  ).toEqual({ agent1: "support", agent2: "oppose" })
})

test("the last vote counts, an abstention takes it back, and any name is only a name", () => {
  const messages = said(
    ["__proto__", "vote: no"],
    ["__proto__", "vote: yes"],
    ["__proto__", "Thanks."],
    ["b", "vote: yes"],
    ["b", "I abstain."],
    ["constructor", "Hm."],
  )
  expect(JSON.stringify(extractVotes({ messages }))).toBe('{"__proto__":true}')
})

test.each([
  "VOTE: yes\nVOTE: no",
  "VOTE: yes VOTE: no",
  "VOTE: yes or VOTE: no",
  "VOTE: yes but with doubts\nVOTE: no",
  "VOTE: yes\nThis change alters the final realHost.\nVOTE: no",
  "VOTE: yes\nI have not changed my mind.\nVOTE: no",
  "Final vote: yes\nFinal vote: no",
  "Final vote: yes\nVote: no",
  "VOTE: yes\nVOTE: no\nVOTE: no",
  "VOTE: yes\nVerdict: reject",
  "VOTE: yes\nI vote no.",
  "```\nVOTE: yes\nVOTE: no\n```",
  "投票：赞成\n把超时改为五秒。\n投票：反对",
  "【贊成】【反對】",
])("a contradiction is no vote, and takes back the earlier one: %j", (content) => {
  expect(extractVotes({ messages: said(["a", "VOTE: yes"], ["a", content]) })).toEqual({})
})

test("contradicting stances take back the earlier one", () => {
  const messages = said(["a", "STANCE: support"], ["b", "STANCE: support"], ["a", "STANCE: support\nSTANCE: oppose"])
  expect(extractStances({ messages })).toEqual({ b: "support" })
  expect(calculateDeliberationConsensus({ messages })).toMatchObject({ achieved: false, convergence_history: [1, 0] })
})

test.each([
  "VOTE: yes\nChanged: VOTE: no",
  "VOTE: yes\nVOTE: no (correction)",
  "VOTE: yes\nOn reflection, the risk is too high.\nVOTE: no",
  "VOTE: no\nVOTE: yes\nFinal vote: no",
  "投票：赞成\n更正：投票：反对",
  "投票：赞成，改为反对",
])("a word of a change lets the later vote stand: %j", (content) => expect(readVote(content)).toBe(false))

test.each([
  ["◁think▷VOTE: no◁/think▷VOTE: yes", true],
  ["VOTE: yes\n<think>VOTE: no</think>", true],
  ["Hm, <think> I vote no. </think> I vote yes.", true],
  ["VOTE: yes\n<think>\nVOTE: no", true],
  ["Reading.\n<think>\n```\n</think>\n<think>VOTE: no</think>", undefined],
  ["```\n<think>\n```\nVOTE: yes", true],
  ["The <think> tag leaks.\nVOTE: no", false],
  ["````md\n```\n````\nVOTE: no", false],
])("thinking never votes, and a tag that is talked about hides nothing: %j", (content, vote) =>
  expect(readVote(content)).toBe(vote),
)

test("a repeated motif is read in linear time", () => {
  const motifs = [
    "VOTE: yes VOTE: no ",
    "【赞成】【反对】",
    "i vote yes, ",
    "我不",
    "同意,",
    " ",
    "<think>",
    "_",
    "“",
    "\u0301\u0316",
  ]
  for (const motif of motifs) {
    const started = performance.now()
    readVote(`VOTE: ${motif.repeat(300_000 / motif.length)}x`)
    expect(performance.now() - started, motif).toBeLessThan(3000)
  }
}, 30_000)

test("standard input is read no further than the limit", async () => {
  const mebibyte = new Uint8Array(2 ** 20).fill(32)
  const child = Bun.spawn([MOOT, "consensus", "extractVotes", "-"], {
    env: { PATH: `${join(REPO, "node_modules/.bin")}:/usr/bin:/bin` },
    stdin: "pipe",
    stderr: "pipe",
    timeout: 20_000,
  })
  // The pipe stays open, so a reader that waits for its end never answers.
  for (let sent = 0; sent < 128; sent++) await child.stdin.write(mebibyte)
  await child.stdin.write(" ")
  await child.stdin.flush()
  expect(await child.stderr.text()).toContain("over the limit of 128 MiB")
  expect(await child.exited).toBe(2)
}, 30_000)

test("no votes, and no pair of stances, is no consensus at any threshold", () => {
  expect(calculateVotingConsensus({ messages: said(["a", "Hm."]), threshold: 0 }).achieved).toBe(false)
  expect(
    calculateDeliberationConsensus({ messages: said(["a", "stance: support"]), convergence_threshold: 0 }).achieved,
  ).toBe(false)
})

test("convergence is the share of agreeing pairs, a silent agent keeps its stance, and max_rounds ends the count", () => {
  const messages = said(
    ["a", "I support it."],
    ["b", "I oppose it."],
    ["c", "I oppose it."],
    ["b", "I support it."],
    ["c", "第三轮，立场：支持"],
  )
  expect(calculateDeliberationConsensus({ messages })).toMatchObject({
    achieved: true,
    convergence_history: [1 / 3, 1 / 3, 1],
  })
  expect(calculateDeliberationConsensus({ messages, max_rounds: 2 })).toMatchObject({
    achieved: false,
    rounds_count: 2,
  })
})

test.each([
  ["extractVotes {}", /messages: required/],
  ['extractVotes {"messages": "x"}', /messages: expected a list of \{"agent_name"/],
  ['extractVotes {"messages": [{"agent_name": "a", "content": 1}]}', /messages\.0\.content: expected text/],
  ['calculateVotingConsensus {"messages": [], "threshold": 70}', /threshold: expected a number from 0 to 1/],
  ['calculateVotingConsensus {"messages": [], "treshold": 1}', /treshold: unknown key.*threshold/],
  ["extractVotes {oops", /Expected JSON such as/],
  ["count {}", /Unknown function "count".*extractVotes/],
])("consensus %s names the field and its shape", (line, message) =>
  expect(inProcess().moot(`consensus ${line}`)).rejects.toThrow(message),
)

test("no reader throws on any text", async () => {
  const piece = fc.oneof(fc.string({ unit: "binary", maxLength: 4 }), fc.constantFrom(...READERS.pieces))
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 30, size: "max" }), (pieces) => {
      for (const read of Object.values(READERS.all)) expect(() => read(pieces.join(""))).not.toThrow()
    }),
    { seed: 5, numRuns: 600 },
  )
})

test("every skill is registered, and its SKILL.md meets the agentskills.io specification", () => {
  const folders = readdirSync(join(REPO, "skills"), { withFileTypes: true }).filter((entry) => entry.isDirectory())
  const SKILLS = registry.features.flatMap(({ skills = [] }) => skills.map(skillNamed))
  expect(SKILLS.map(({ name }) => name).sort()).toEqual(folders.map(({ name }) => name).sort())
  for (const { name, folder } of SKILLS) {
    const head = Bun.YAML.parse(readFileSync(join(folder, "SKILL.md"), "utf8").split("---")[1])
    expect(head).toMatchObject({ name, description: expect.stringMatching(/^.{1,1024}$/) })
    expect(name).toMatch(/^(?=.{1,64}$)[a-z0-9]+(-[a-z0-9]+)*$/)
    expect(
      Object.keys(head).filter((key) => !/^(name|description|license|compatibility|metadata|allowed-tools)$/.test(key)),
    ).toEqual([])
    expect(Object.values(head.metadata ?? {}).filter((value) => typeof value !== "string")).toEqual([])
  }
})
