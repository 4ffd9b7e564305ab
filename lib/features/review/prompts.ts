import { firstFew } from "../../base/text.ts"
import { tagged } from "../../engine/index.ts"
import type { ReviewInput } from "./schema.ts"

const FIELDS =
  "For each fault write:\nFINDING: <one line>\nSEVERITY: <critical, major or minor>\nFILE: <the path of the quoted code, changed or not>\n" +
  "LINE: <number in the new file>\nQUOTE: <the faulty code, copied exactly: the changed line, if one causes it>\nWHY: <the input or state that makes it fail, and what then happens>\n" +
  "FIX: <the smallest change that mends it>\n"

const PROOF =
  "PROOF:\n```sh\n<a bash script that exits 0 when the behaviour is right, and otherwise prints what is wrong and fails>\n```\n" +
  "PATCH:\n```\n<<<<<<< SEARCH\n<lines of FILE, copied exactly, that stand in it once>\n=======\n<their new text>\n>>>>>>> REPLACE\n```\n" +
  "Give PROOF and PATCH wherever a fault can be run, and leave both out where it cannot. The script is run at the top of " +
  "fresh copies like yours, without the files that you wrote, and must fail without the patch and pass with it. Have it run " +
  "the project's code, not search its text, and fail if it cannot load that code. Try both first.\n"

export function format({ prove }: Pick<ReviewInput, "prove">): string {
  const once = "Report a fault once: if it shows in several places, name the others in WHY.\n"
  return `${FIELDS}${prove ? PROOF : ""}${once}If there is none, your whole reply is these two words, with nothing before or after:\nNONE FOUND`
}

const SEVERITY =
  "Critical: lost data, a security hole, or ordinary use no longer works at all. Major: a wrong result or a failure for " +
  "some real input. Minor: harmless for now, or very unlikely.\n"

const MAY_LOWER = `If what holds of it is less grave than claimed, add a line such as SEVERITY: minor. ${SEVERITY}`

export const REVIEW =
  "Review this change. Look for wrong behaviour, security holes, lost data, races, broken callers and missing error " +
  "handling that it brings in. Follow a suspicion into the code before you report it. Leave out style, and faults " +
  `that were there before, unless new code exposes them anew. A break that the author plainly means is a fault only where it leaves a caller broken. ${SEVERITY}`

const NAMES_SHOWN = 30

export function alsoChanged(paths: readonly string[]): string {
  return paths.length ? `The change also edits: ${firstFew(paths, NAMES_SHOWN)}\n` : ""
}

export function allChanged(paths: readonly string[]): string {
  return `The change edits these files and no others: ${firstFew(paths, NAMES_SHOWN)}\n`
}

export function later({ changes, later }: ReviewInput): string {
  const others = changes.map(({ path }) => path).filter((path) => !later?.delta.some((file) => file.path === path))
  return (
    "An earlier state of this change has been reviewed. The diff leads from that state to the present one, so look " +
    `for what these edits bring in, also where they break the rest of the change.\n${alsoChanged(others)}`
  )
}

export function houseRules({ rules }: ReviewInput): string[] {
  return rules
    ? [...tagged("house-rules", rules), "A breach of these rules is a fault too: major, unless they say otherwise.\n"]
    : []
}

export const REPAIR =
  "Your review is not in the form below. Give it again, with every fault that it names. " +
  "If you could not review the change, say only that.\n"

export function repairBlocks(read: readonly { title: string }[]): string {
  const recorded = read.length
    ? `These are recorded: ${JSON.stringify(read.map(({ title }) => title.slice(0, 80)))}. `
    : ""
  return `${recorded}Some findings in your review are not in the form below. Give each of those again.\n`
}

export const CHECK_REPAIR =
  "Your reply does not end in evidence and one plain ruling. Say what you meant, and end with the two lines that were asked for."

export function checkFormat(mayBeDismissed: boolean): string {
  const rulings = mayBeDismissed ? "dismissed, confirmed, refuted or unsure" : "confirmed, refuted or unsure"
  return `End with:\nEVIDENCE: <the code that settles it, with its file>\nCHECK: <${rulings}>`
}

export const CHECK =
  "Another reviewer made this claim. Try to refute it from the code: look for a guard, a caller or a type that rules " +
  "the failure out. It is refuted only if the code shows it to be wrong, and confirmed only if you can trace the failure. " +
  MAY_LOWER

export const PROVED =
  "Code ran the proof: it fails on the change, and passes with the patch. That shows a behaviour, not that the behaviour is " +
  "wrong. Refute the claim if the script expects what nothing promises, or fails for another cause than the one claimed.\n"

export const UNCHANGED_CODE =
  "The quoted lines are not new, so the claim is also refuted if the same failure was there before the change.\n"

export const MAY_BE_DISMISSED =
  "First compare the claim with what the team has dismissed at this place. Whether to accept a fault is the team's " +
  "choice, so rule dismissed if the claim is that same fault, in whatever words, even if you disagree. Rule on the " +
  "claim itself if it is another fault, or if this change's code has undone what the team's reason relies on.\n"

export const RECHECK =
  "An earlier review made this claim, and the files have been edited since. Is the fault still there? Its cure may be " +
  "in another file. Confirmed means that it is there, in any form. Refuted means that the code as it is now shows " +
  `every part of the claim to be mended. ${MAY_LOWER}`

export const PLAN_CHECK =
  "The author may have been following this plan. Hold the change against it; others look for bugs. List what the plan " +
  "calls for that is left out, and what is done otherwise: one line each, with the file, the most important first. Look in " +
  "the project before you call something left out. If there is neither, reply only AS PLANNED. If the change is no work on " +
  "this plan, reply only UNRELATED."
