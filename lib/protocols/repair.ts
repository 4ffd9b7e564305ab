import type { CommonInput } from "../log/inputs.ts"
import { clip, roomBeside } from "../rules/budget.ts"
import { withoutThinking } from "../rules/speech.ts"
import type { Request, Result } from "../run/request.ts"
import type { Run } from "../run/run.ts"
import { systemPrompt, tagged } from "./prompt.ts"

/* An answer that cannot be read gets one repair turn, which shows the seat its own reply. */

/** Runs a batch and its repairs. Each result comes with the result of its repair, if it had one. */
async function withRepairs(
  run: Run,
  batch: string,
  requests: readonly Request[],
  need: number,
  repairOf: (request: Request) => { request: Request; ask: string[] },
): Promise<[Result, Result | undefined][]> {
  const results = await run.turns(batch, requests, { need })
  const unread = results.filter((result) => result.ok && !result.reading)
  const asked = requests.flatMap((original, index): Request[] => {
    const result = results[index]
    if (!result?.ok || result.reading) return []
    const { request, ask } = repairOf(original)
    const reply = clip(
      withoutThinking(result.text),
      roomBeside(request.seat.window, [request.system, ...request.prompt, ...ask]),
    )
    return [
      {
        ...request,
        phase: "repair",
        tools: false,
        prompt: [...request.prompt, ...tagged("your-reply", reply), ...ask],
      },
    ]
  })
  const read = results.filter((result) => result.ok && result.reading).length
  const repairs = await run.turns(`repair/${batch}`, asked, { need: asked[0]?.mustRead ? need - read : 0 })
  return results.map((result) => [result, repairs[unread.indexOf(result)]])
}

/** For ballots. The repair is short, the first reply stays the argument, and a seat that still gives none abstains. */
export async function turnsWithBallots(
  run: Run,
  input: CommonInput,
  batch: string,
  requests: readonly Request[],
  { need, ask }: { need: number; ask: string[] },
): Promise<Result[]> {
  const system = systemPrompt(input, false)
  const pairs = await withRepairs(run, batch, requests, need, (request) => ({
    request: { ...request, system, prompt: [], sharedChars: 0 },
    ask,
  }))
  return pairs.map(([result, repair]) => (result.ok && repair?.ok ? { ...result, reading: repair.reading } : result))
}

/** For replies that are worthless unread. The repair takes the reply's place, and a seat that still gives none has failed. */
export async function turnsThatRead(
  run: Run,
  batch: string,
  requests: readonly Request[],
  { need, ask }: { need: number; ask: string },
): Promise<Result[]> {
  const pairs = await withRepairs(run, batch, requests, need, (request) => ({
    request: { ...request, mustRead: true, prompt: [...request.prompt, "\n"] },
    ask: [ask],
  }))
  return pairs.map(([result, repair]) => repair ?? result)
}
