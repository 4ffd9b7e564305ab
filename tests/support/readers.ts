import { parseCall } from "../../lib/commands/grammar.ts"
import { readRound } from "../../lib/features/consensus/read-round.ts"
import { readStance, readVote } from "../../lib/features/consensus/read-side.ts"
import { lettered, readDraftBallot, readOpenBallot, readOptionBallot } from "../../lib/features/discuss/read.ts"
import { readScores } from "../../lib/features/lab/read.ts"
import { readCheck, readFindings } from "../../lib/features/review/findings/read.ts"
import { ricksMention } from "../../lib/features/ricks/mention.ts"
import { readApproval } from "../../lib/features/ricks/read.ts"
import { prose } from "../../lib/render/blocks.ts"
import { toMarkdown } from "../../lib/render/markdown.ts"
import { withoutReasoning } from "../../lib/replies/reasoning.ts"
import { withoutSelfReference } from "../../lib/replies/self-reference.ts"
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
