import pLimit from "p-limit"
import type { SeatTurn } from "./seat.ts"

/** About what OpenCode needs to get a user's message to its model in a large repository. */
const USER_FIRST_MS = 200
/** A seat that takes longer is waiting for something, such as its provider's package. */
const LONGEST_START_MS = 40

/**
 * OpenCode has one thread. Seats that start together hold up the user's own message, and on OpenCode 1 each other too.
 * So they start one after another, and give way to a message that the user has just sent.
 */
export class SeatStarts {
  readonly #inTurn = pLimit(1)
  #userSpokeAt = 0

  userSpoke(): void {
    this.#userSpokeAt = Date.now()
  }

  /** Resolves when this turn may start. */
  next(turn: SeatTurn): Promise<void> {
    const mayStart = this.#inTurn(async () => {
      const waitMs = this.#userSpokeAt + USER_FIRST_MS - Date.now()
      if (waitMs > 0) await Bun.sleep(waitMs)
    })
    void this.#inTurn(() => Promise.race([turn.started, Bun.sleep(LONGEST_START_MS)]))
    return mayStart
  }
}
