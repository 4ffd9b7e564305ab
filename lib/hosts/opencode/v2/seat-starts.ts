import pLimit from "p-limit"

/** About what OpenCode needs to get a user's message to its model. */
const USER_FIRST_MS = 200
/** About what it needs for a seat's. */
const START_MS = 8

/** OpenCode has one thread, so seats start one after another, and give way to a message that the user has just sent. */
export class SeatStarts {
  readonly #inTurn = pLimit(1)
  #userSpokeAt = 0

  userSpoke(): void {
    this.#userSpokeAt = Date.now()
  }

  /** Resolves when the next seat may start. */
  next(): Promise<void> {
    const mayStart = this.#inTurn(() => Bun.sleep(Math.max(0, this.#userSpokeAt + USER_FIRST_MS - Date.now())))
    void this.#inTurn(() => Bun.sleep(START_MS))
    return mayStart
  }
}
