import { withCacheMarks } from "../cache-marks.ts"
import { seenResponse } from "../responses.ts"
import type { SeatTurn } from "../seat.ts"

/** The headers in which OpenCode names a request's session. */
const SESSION_HEADERS = ["x-opencode-session-id", "x-opencode-session", "x-session-affinity", "x-session-id"]

const WATCHED = Symbol.for("opencode-moot.watched")
const shared: typeof globalThis & { [WATCHED]?: Set<ReadonlyMap<string, SeatTurn>> } = globalThis

/**
 * OpenCode 1 has no hook on a provider's request or response, so the global `fetch` is wrapped, once, when the first seat
 * is asked. Any request that is not a seat's passes through as it is.
 */
export function watchSeatRequests(seats: ReadonlyMap<string, SeatTurn>): void {
  if (shared[WATCHED]) return void shared[WATCHED].add(seats)
  const watched = new Set([seats])
  shared[WATCHED] = watched
  const plain = globalThis.fetch

  const turnOf = (init: RequestInit | undefined): SeatTurn | undefined => {
    const busy = [...watched].filter(({ size }) => size > 0)
    if (busy.length === 0 || !init?.headers) return undefined
    const headers = new Headers(init.headers)
    return busy.flatMap((turns) => SESSION_HEADERS.flatMap((name) => turns.get(headers.get(name) ?? "") ?? []))[0]
  }

  const wrapped = async (input: string | URL | Request, init?: RequestInit): Promise<Response> => {
    const turn = turnOf(init)
    if (!turn) return plain(input, init)
    // A signed body must stay as it is.
    const isOpen = typeof init?.body === "string" && !new Headers(init.headers).has("x-amz-date")
    const body = isOpen ? withCacheMarks(String(init.body), turn) : null
    const response = await plain(input, body ? { ...init, body } : init)
    return seenResponse(turn, input instanceof Request ? input.url : String(input), response)
  }
  globalThis.fetch = Object.assign(wrapped, plain)
}
