import { clip } from "../../base/tokens.ts"
import { request, tagged } from "../../engine/prompt.ts"
import { turnsThatRead } from "../../engine/repair.ts"
import type { TurnRequest } from "../../engine/request.ts"
import type { Run } from "../../engine/run.ts"
import { isKind } from "../../log/fold.ts"
import type { Seat } from "../../log/input.ts"
import { comparable } from "../../replies/markers.ts"
import { CHECK_TOKENS } from "./issues.ts"
import * as prompts from "./prompts.ts"
import { readCheck } from "./read.ts"
import type { Claim, Issue, Review, ReviewInput, Ruling } from "./schema.ts"
import { roomFor } from "./split.ts"
import { isBlocking } from "./verdict.ts"

/** Further claims are not paid for. They stay unchecked, and so they stand. */
const MOST_CHECKS = 40
const MOST_CHECKS_OF_ONE = 6

const wordingOf = ({ title, why }: Claim): string => comparable(`${title} ${why}`)

function checkRequest(input: ReviewInput, seat: Seat, id: string, claim: Claim, code: string | undefined): TurnRequest {
  const { title, file, line, verified, quote, why } = claim
  const patch = input.changes.find(({ path }) => path === file)?.patch
  const tokens = Math.min(CHECK_TOKENS, roomFor(input, seat) / 3)
  const stated = `${title}\nAt ${file}:${line ?? "?"}${verified ? "" : " (this quote is not in the changed code)"}:\n${quote}\n${why}`
  const prompt = [
    ...(patch ? tagged("diff", clip(patch, tokens)) : []),
    ...(code ? tagged("code", clip(code, tokens), { path: file }) : []),
    ...tagged("claim", clip(stated, tokens)),
    prompts.CHECK + prompts.CHECK_FORMAT,
  ]
  return request(input, seat, {
    id,
    phase: "check",
    round: 2,
    access: "opening",
    prompt,
    read: readCheck,
    checksCitations: false,
  })
}

/**
 * A ruling for each claim of each issue. Merging may have put two faults together, so every wording in a blocking issue
 * is checked by itself, by one of the `able` seats that had no part in it.
 */
export async function rulingsOn(
  run: Run<Review>,
  input: ReviewInput,
  issues: readonly Issue[],
  able: readonly Seat[],
): Promise<Ruling[][]> {
  const requests: TurnRequest[] = []
  const checkIds = issues.map((issue, index) => {
    const [lead] = issue
    const others = able.filter(({ name }) => !issue.some(({ seat }) => seat === name))
    const checker = others[index % others.length] ?? input.judge
    const byWording = new Map<string, string>()
    return issue.map((claim) => {
      const wording = wordingOf(claim)
      const hasRoom = requests.length < MOST_CHECKS && byWording.size < MOST_CHECKS_OF_ONE
      if (isBlocking(lead) && !lead.certain && !byWording.has(wording) && hasRoom) {
        const id = byWording.size ? `${index + 1}.${byWording.size + 1}` : String(index + 1)
        byWording.set(wording, id)
        requests.push(checkRequest(input, checker, id, claim, lead.code))
      }
      return byWording.get(wording)
    })
  })
  const checks = await turnsThatRead(run, input, "check", requests, {
    need: 0,
    ask: prompts.CHECK_REPAIR + prompts.CHECK_FORMAT,
  })
  const byId = new Map(requests.map(({ id }, index) => [id, checks[index]]))
  return checkIds.map((ids, index) =>
    ids.map((id): Ruling => {
      if (issues[index]?.[0].certain) return { turn: "", result: "confirmed" }
      const check = byId.get(id)
      return {
        turn: check?.key ?? "",
        result: check?.ok && isKind(check.reading, "check") ? check.reading.result : null,
      }
    }),
  )
}
