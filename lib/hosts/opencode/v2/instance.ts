import type { SeatTurn } from "../seat.ts"
import type { SeatStarts } from "../seat-starts.ts"
import type { ModelRef, PluginContext } from "./context.ts"

/** What the plugin's hosts, one for each call, have in common. */
export interface Instance {
  ctx: PluginContext
  /** Null where seats are quick enough in the chat's own folder. */
  seatsFolder(): Promise<string | null>
  configuredModel(): ModelRef | undefined
  starts: SeatStarts
  isOwnAgent(name: string): boolean
  /** The turns under way, by session. */
  seats: Map<string, SeatTurn>
}
