import type { CommonInput } from "../log/inputs.ts"
import { clip, roomBeside } from "../rules/budget.ts"
import { withoutThinking } from "../rules/speech.ts"
import type { Request, Result } from "../run/request.ts"
import type { Run } from "../run/run.ts"
import { repairRequest } from "./prompt.ts"

/** Runs a batch, and gives each answer that could not be read one repair turn, whose reading it then takes. */
export async function turnsWithRepair(
  run: Run,
  input: CommonInput,
  batch: string,
  requests: readonly Request[],
  { need, ask }: { need: number; ask: string[] },
): Promise<Result[]> {
  const results = await run.turns(batch, requests, { need })
  const unread = requests.flatMap((request, index) => {
    const result = results[index]
    if (!result?.ok || result.reading) return []
    const reply = clip(withoutThinking(result.text), roomBeside(request.seat.window, ask))
    return [{ index, request: repairRequest(input, request, reply, ask) }]
  })
  const repairs = await run.turns(
    `repair/${batch}`,
    unread.map(({ request }) => request),
    { need: 0 },
  )
  return results.map((result, index) => {
    const repair = repairs[unread.findIndex((entry) => entry.index === index)]
    return result.ok && repair?.ok ? { ...result, reading: repair.reading } : result
  })
}
