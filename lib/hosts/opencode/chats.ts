import type { Allowance } from "../../engine/allowance.ts"

/** What came with a message, as OpenCode passes it. */
export interface HostFile {
  url: string
  name?: string | undefined
}

/** What the plugin keeps about one chat while OpenCode runs. */
interface ChatState {
  /** What its model may still spend, until the user's next message. */
  allowance?: Allowance | undefined
  /** What the user attached to a command that goes to the chat's model, for the tool that it then calls. */
  handedOver?: readonly HostFile[] | undefined
  deleted: AbortController
}

export class Chats {
  readonly #states = new Map<string, ChatState>()

  of(chat: string): ChatState {
    const state = this.#states.get(chat) ?? { deleted: new AbortController() }
    this.#states.set(chat, state)
    return state
  }

  userSpoke(chat: string, handedOver?: readonly HostFile[]): void {
    Object.assign(this.of(chat), { allowance: undefined, handedOver })
  }

  /** Pauses the chat's runs. */
  deleted(chat: string): void {
    this.#states.get(chat)?.deleted.abort()
    this.#states.delete(chat)
  }
}
