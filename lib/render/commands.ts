import { words } from "../base/text.ts"
import type { Exit, RanCommand } from "../log/events.ts"
import type { RunState } from "../log/fold.ts"
import { listCommands } from "../log/fold.ts"
import type { Block } from "./blocks.ts"
import { code, heading, section } from "./blocks.ts"

/* Commands that ran in the sandbox, for people and for models. */

export function describeExit(exit: Exit): string {
  if (typeof exit === "number") return `exit ${exit}`
  return exit === "timeout" ? "ended at the time limit" : `ended at the ${words(exit)}`
}

/** As a terminal would have shown it. */
export function transcribeCommand({ command, exit, output }: RanCommand): string {
  return [`$ ${command}`, output, `[${describeExit(exit)}]`].filter(Boolean).join("\n")
}

export function listAllCommands(state: RunState): (RanCommand & { seat: string; turn: string })[] {
  return [...state.turns.values()].flatMap((turn) =>
    listCommands(turn).map((ran) => ({ seat: turn.seat, turn: turn.key, ...ran })),
  )
}

export function commandBlocks(state: RunState): Block[] {
  const turns = [...state.turns.values()].flatMap((turn) => {
    const commands = listCommands(turn).map(transcribeCommand)
    return commands.length ? [heading(3, `${turn.seat}, ${turn.phase}`), code("", commands.join("\n\n"))] : []
  })
  return section("Commands that the seats ran", ...turns)
}
