import type { Strategy } from "./schema.ts"

export const DRAFT =
  "You are the drafter. Write the full answer to the topic, as a plan where it asks for one: concrete, in order, " +
  "with its risks and how to check that it worked. Reviewers will see nothing but the topic and your text, so make it " +
  "stand alone. Reply with the answer alone."

export const REVIEW =
  "Review the plan. Revise it only for blocking faults, three at most: those that make it wrong, unsafe, or short of " +
  "what the topic asks. Taste and polish are not faults. Keep what earlier revisions fixed.\n"

const AS_TEXT =
  "If it has no blocking fault, reply with exactly:\nYES\nOtherwise reply with:\nREASON: <each fault, with its evidence>\n" +
  "and then one block for each change:\n<<<<<<< SEARCH\n<a short stretch of the plan, copied exactly, that stands in it once>\n" +
  "=======\n<its new text>\n>>>>>>> REPLACE\nOnly if most of it must change, write in their place:\nPLAN:\n<the whole revised plan, with nothing left out>"

export const FORMAT: Record<Strategy, string> = {
  exact: AS_TEXT,
  normalized: AS_TEXT,
  json:
    'Reply with one JSON object. If it has no blocking fault: {"approve": true}\nOtherwise: {"approve": false, ' +
    '"reason": "<each fault, with its evidence>", "edits": [{"search": "<a short stretch of the plan, copied exactly, that ' +
    'stands in it once>", "replace": "<its new text>"}]}\nOnly if most of it must change, give "plan": "<the whole revised plan>" in place of "edits".',
}

export const REPAIR =
  "Your reply is in neither form. Say what you meant, in one of them and with no further word. " +
  "A yes that asks for a change is a revision.\n"

export const BAD_EDITS =
  "Your edits were not applied: each must copy a stretch that stands in the plan exactly once, and none may overlap. Give your reply again.\n"

export const MERGE =
  "You are the drafter. Rewrite the plan so that it mends every sound objection, and change nothing else. " +
  "Where objections conflict, choose, and say why in the plan. Reply with the whole plan alone."

export const REASON_ONLY =
  "\nA whole revised plan is too long for your reply. Leave it out, and give only the reason; the drafter will make the change."
