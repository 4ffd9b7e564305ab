/** A quorum of one for seats that each go at their own pace, so that none of their batches has the others' answers. */
export class SharedQuorum {
  readonly #result = Promise.withResolvers<boolean>()
  readonly #out = new Set<string>()
  /** True once a seat has succeeded, and false once none can. */
  readonly isMet = this.#result.promise

  constructor(private readonly seats: number) {}

  succeed(): void {
    this.#result.resolve(true)
  }

  giveUp(seat: string): void {
    if (this.#out.add(seat).size === this.seats) this.#result.resolve(false)
  }
}
