import { oneLine } from "../../base/text.ts"
import type { AfterTurn } from "../../commands/registry.ts"
import type { Allowance } from "../../engine/index.ts"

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
  /** For each turn of the agent, what waits for its end. The next turn may begin before the host reports that end. */
  afterTurns: AfterTurn[][]
  /** After Escape, all of that waits for the end of the next turn. */
  wasInterrupted?: boolean
  /** The last of those, which the next waits for. */
  watching?: Promise<unknown>
  deleted: AbortController
}

export class Chats {
  readonly #states = new Map<string, ChatState>()

  of(chat: string): ChatState {
    const state = this.#states.get(chat) ?? { afterTurns: [], deleted: new AbortController() }
    this.#states.set(chat, state)
    return state
  }

  /** Undefined for a session that the plugin has had no business with. */
  known(chat: string): ChatState | undefined {
    return this.#states.get(chat)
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

/** A chat that begins with a command is named after it, since no model is called to name it. Null if it has a name. */
export function titleIfUnnamed(title: string | undefined, typed: string): string | null {
  return !title || /^New session - \d{4}-/.test(title) ? oneLine(typed, 80) : null
}
