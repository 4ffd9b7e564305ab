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
  "PLAN:\n<the whole revised plan, changed only where needed, with nothing left out>"

export const FORMAT: Record<Strategy, string> = {
  exact: AS_TEXT,
  normalized: AS_TEXT,
  json:
    'Reply with one JSON object. If it has no blocking fault: {"approve": true}\nOtherwise: {"approve": false, ' +
    '"reason": "<each fault, with its evidence>", "plan": "<the whole revised plan, with nothing left out>"}',
}

export const REPAIR =
  "Your reply is in neither form. Say what you meant, in one of them and with no further word. " +
  "A yes that asks for a change is a revision.\n"

export const MERGE =
  "You are the drafter. Rewrite the plan so that it mends every sound objection, and change nothing else. " +
  "Where objections conflict, choose, and say why in the plan. Reply with the whole plan alone."

export const REASON_ONLY =
  "\nA whole revised plan is too long for your reply. Leave it out, and give only the reason; the drafter will make the change."
