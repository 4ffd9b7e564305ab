import { parseCall } from "../../lib/actions/grammar.ts"
import { readRound } from "../../lib/features/consensus/read-round.ts"
import { readStance, readVote } from "../../lib/features/consensus/read-side.ts"
import { withoutReasoning } from "../../lib/replies/reasoning.ts"
import { readApproval } from "../../lib/rules/approval.ts"
import { lettered, readDraftBallot, readOpenBallot, readOptionBallot } from "../../lib/rules/ballot.ts"
import { withoutSelfReference } from "../../lib/rules/blind.ts"
import { readCheck, readFindings } from "../../lib/rules/findings.ts"
import { ricksMention } from "../../lib/rules/mention.ts"
import { readScores } from "../../lib/rules/rubric.ts"
import { prose } from "../../lib/views/blocks.ts"
import { toMarkdown } from "../../lib/views/markdown.ts"
import { Mask } from "../../lib/workspace/mask/mask.ts"

const options = lettered(["X", "C++ (v2)"])

/** Everything that reads a model's or a user's text, and the pieces that fuzzing builds such text from. */
export const READERS = {
  all: {
    withoutReasoning,
    mask: (text) => new Mask([]).apply(text),
    readVote,
    readStance,
    readRound,
    readDraftBallot,
    readFindings,
    readCheck,
    ricksMention,
    option: (text) => readOptionBallot(text, options),
    open: (text) => readOpenBallot(text, options),
    approval: (text) => readApproval(text, "normalized", "a\nb"),
    jsonApproval: (text) => readApproval(text, "json", ""),
    scores: (text) => readScores(text, ["A", "B"]),
    blind: (text) => withoutSelfReference(text, ["a/b(c"]),
    markdown: (text) => toMarkdown([prose(text)]),
    grammar: (text) => parseCall(`x ${text}`, { flags: {}, text: "topic" }),
  },
  pieces: [
    ...[
      "VOTE: ",
      "vote",
      "POSITION:",
      "STANCE: ",
      "YES",
      "no ",
      "PLAN:",
      "REASON:",
      "FINDING: ",
      "SEVERITY: major\n",
      "FILE: a\n",
      "QUOTE: ",
      "EVIDENCE",
      "CHECK: ",
      "SCORES A: clarity=",
      "round: ",
    ],
    ...[
      "I ",
      "i vote ",
      "really ",
      "support ",
      "if ",
      "said ",
      "but ",
      "the rest ",
      "As ",
      "Claude ",
      "@ricks ",
      "我",
      "投",
      "反对",
      "，",
      "“",
      "A, ",
      "a",
      "1",
    ],
    ...[
      "<think>",
      "</think>",
      "```",
      "`",
      "~~",
      "**",
      "_",
      "#",
      "> ",
      "- ",
      '"',
      "'",
      "{",
      "[",
      "|",
      "\\",
      ".",
      ",",
      ":",
      " ",
      "\t",
      "\n",
    ],
  ],
}
