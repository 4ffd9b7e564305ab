import * as v from "valibot"
import type { Project } from "../../../base/project.ts"
import { SEAT_AGENT } from "../agents.ts"
import { makeSeatsFolder, sizeOfRepository } from "../seats-folder.ts"
import type { Api } from "./api.ts"
import { Agents, Session } from "./api.ts"
import { RELAY } from "./relay.ts"

/** In a small repository the instance starts once a model has kept a seat waiting this long, so that nobody waits for it. */
const IDLE_MS = 500

/** An instance loads much at its first turn. This one goes to the relay, so it costs nothing. */
async function warmUp(api: Api, parentID: string | undefined): Promise<void> {
  const { id } = await api.call(Session, "POST", "/session", { title: "moot", parentID })
  const message = { agent: SEAT_AGENT, model: RELAY, parts: [{ type: "text", text: "moot" }] }
  await api.send("POST", `/session/${id}/message`, message).finally(() => api.send("DELETE", `/session/${id}`))
}

/** OpenCode 1's instance for the seats' folder. */
export class SeatsInstance {
  /** The user has snapshots on. */
  isWanted = true
  #size: ReturnType<typeof sizeOfRepository> | undefined
  #starting: Promise<void> | undefined
  #api: Api | undefined

  constructor(
    private readonly main: Api,
    private readonly project: Project,
  ) {}

  /** Runs a turn with the API of the place where it is quickest. */
  async use<T>(parentID: string | undefined, turn: (api: Api) => Promise<T>): Promise<T> {
    this.#size ??= sizeOfRepository(this.project)
    const size = this.isWanted ? await this.#size : "none"
    if (size === "large") await this.#start(parentID)
    const timer = size === "small" ? setTimeout(() => this.#start(parentID), IDLE_MS) : undefined
    const api = this.#api && makeSeatsFolder(this.project.directory) ? this.#api : this.main
    return turn(api).finally(() => clearTimeout(timer))
  }

  #start(parentID: string | undefined): Promise<void> {
    const start = async (): Promise<void> => {
      const folder = makeSeatsFolder(this.project.directory)
      if (!folder) return
      const api = this.main.at(folder)
      const [agents] = await Promise.all([
        api.call(Agents, "GET", "/agent"),
        api.call(v.unknown(), "GET", "/config/providers"),
      ])
      // Without this plugin there, a seat would have no guard and no limit.
      if (!agents.some(({ name }) => name === SEAT_AGENT)) return
      if ((await this.#size) === "small") await warmUp(api, parentID)
      this.#api = api
    }
    this.#starting ??= start().catch(() => {})
    return this.#starting
  }

  /** It would otherwise keep the settings and the logins that it started with. */
  async dispose(): Promise<void> {
    await this.#api?.send("POST", "/instance/dispose").catch(() => {})
  }
}
