import type { SeatTurn } from "../seat.ts"
import type { SeatStarts } from "../seat-starts.ts"
import type { Api } from "./api.ts"
import type { SeatsInstance } from "./seats-instance.ts"

/** What the plugin's hosts, one for each call, have in common. */
export interface Instance {
  api: Api
  seatsInstance: SeatsInstance
  starts: SeatStarts
  instructions: string[]
  isOwnAgent(name: string): boolean
  /** The turns under way, by session. */
  seats: Map<string, SeatTurn>
}
