import { once } from "../../../base/memoised.ts"
import { isRepository, type Project } from "../../../base/project.ts"
import { SEAT_AGENT } from "../seat.ts"
import { isLargeRepository, makeSeatsFolder } from "../seats-folder.ts"
import { Agents, type Api } from "./api.ts"

/** In a small repository the instance starts once a model has kept a seat waiting this long, so that nobody waits for it. */
const IDLE_MS = 500

/** OpenCode 1's instance for the seats' folder. */
export class SeatsInstance {
  /** The user has snapshots on. */
  isWanted = true
  #api: Api | undefined

  constructor(
    private readonly main: Api,
    private readonly project: Project,
  ) {}

  /** Runs a turn with the API of the place where it is quickest. */
  async use<T>(turn: (api: Api) => Promise<T>): Promise<T> {
    if (!this.isWanted || !isRepository(this.project.root)) return turn(this.main)
    if (await this.#isLarge()) await this.#start()
    const timer = setTimeout(this.#start, IDLE_MS)
    const api = this.#api && makeSeatsFolder(this.project.directory) ? this.#api : this.main
    return turn(api).finally(() => clearTimeout(timer))
  }

  readonly #isLarge = once(() => isLargeRepository(this.project))

  readonly #start = once(async (): Promise<void> => {
    const folder = makeSeatsFolder(this.project.directory)
    const api = folder ? this.main.at(folder) : undefined
    const agents = await api?.call(Agents, "GET", "/agent").catch(() => [])
    // Without this plugin there, a seat would have no guard and no limit.
    if (agents?.some(({ name }) => name === SEAT_AGENT)) this.#api = api
  })

  /** It would otherwise keep the settings and the logins that it started with. */
  async dispose(): Promise<void> {
    await this.#api?.send("POST", "/instance/dispose").catch(() => {})
  }
}
