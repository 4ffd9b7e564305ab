import { clip, roomBeside } from "../../base/tokens.ts"
import type { Payloads } from "../../log/fold.ts"
import type { CommonInput } from "../../log/input.ts"
import { systemPrompt, tagged } from "../prompts/prompt.ts"
import type { Quorum, Run } from "../run/run.ts"
import type { Answer, TurnRequest, TurnResult } from "./request.ts"

/* An answer that is not in its exact form gets one repair turn, which shows the seat its reply and asks what it meant. */

export interface Repair {
  /** What follows the seat's own reply. */
  ask: string[]
  /** The seat also sees again what it was asked. Without that the turn is short. */
  withPrompt: boolean
  /** In place of the first turn's reader. */
  read?: TurnRequest["read"]
}

export interface RepairTerms<P extends Payloads> extends Quorum {
  /** Null for an answer that needs none. */
  repairOf(answer: Answer<P>): Repair | null
  /** A seat whose repair cannot be read either has failed. Otherwise it has only said nothing that counts. */
  mustRead: boolean
}

export interface Repaired<P extends Payloads> {
  first: TurnResult<P>
  repair: TurnResult<P> | undefined
}

/** Runs a batch, then the repairs that it needs. */
export async function turnsWithRepairs<P extends Payloads>(
  run: Run<P>,
  input: CommonInput,
  batch: string,
  requests: readonly TurnRequest[],
  { repairOf, mustRead, ...quorum }: RepairTerms<P>,
): Promise<Repaired<P>[]> {
  const results = await run.turns(batch, requests, quorum)
  const repairs = requests.flatMap((request, index): TurnRequest[] => {
    const result = results[index]
    const repair = result?.ok && repairOf(result as Answer<P>)
    if (!result?.ok || !repair) return []
    const system = request.tools.length ? systemPrompt(input, false) : request.system
    const before = repair.withPrompt ? [...request.prompt, "\n"] : []
    const reply = clip(result.text, roomBeside(request.seat.window, [system, ...before, ...repair.ask]))
    const prompt = [...before, ...tagged("your-reply", reply), ...repair.ask]
    const materials = repair.withPrompt ? {} : { sharedChars: 0, images: undefined }
    const asked = { ...request, ...materials, system, prompt, tools: [] }
    return [{ ...asked, phase: "repair", repairs: result.key, read: repair.read ?? request.read, mustRead }]
  })
  const counted = results.filter((result) => (result.ok ? result.reading : quorum.tolerates?.(result.failure))).length
  const need = mustRead ? Math.min(repairs.length, quorum.need - counted) : 0
  const repaired = await run.turns(`repair/${batch}`, repairs, { ...quorum, need })
  const byMended = new Map(repairs.map(({ repairs: key }, index) => [key, repaired[index]]))
  return results.map((first) => ({ first, repair: byMended.get(first.key) }))
}

/** For replies that are worthless unread. The repair takes the reply's place. */
export async function turnsThatRead<P extends Payloads>(
  run: Run<P>,
  input: CommonInput,
  batch: string,
  requests: readonly TurnRequest[],
  { ask, ...quorum }: Quorum & { ask: string },
): Promise<TurnResult<P>[]> {
  const repairOf = ({ reading }: Answer<P>): Repair | null => (reading ? null : { ask: [ask], withPrompt: true })
  const results = await turnsWithRepairs(run, input, batch, requests, { ...quorum, repairOf, mustRead: true })
  return results.map(({ first, repair }) => repair ?? first)
}
