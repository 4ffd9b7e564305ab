import { plural } from "../base/text.ts"
import type { RunState } from "../log/fold.ts"
import { listAllCommands } from "./commands.ts"
import { attemptsOf, seatAndModel } from "./totals.ts"
import type { ViewedRun } from "./view.ts"

/* What the panel saw, and what it did not. */

interface Saw {
  messages: number
  conclusions: number
  commands: number
  files: number
  images: number
  /** The files that seats read by themselves. Null where the log does not say. */
  read: number | null
  /** The seats that answered without seeing the images. */
  without_images: string[]
}

export function countSeen(state: RunState): Saw {
  const { chat, files, images = [], predatesCallLog } = state.input
  const read = new Set(attemptsOf(state).flatMap(({ calls = [] }) => calls.flatMap(({ file }) => file ?? [])))
  const blind = [...state.turns.values()].filter(
    ({ outcome, attempts }) => outcome?.ok && attempts.at(-1)?.images === 0,
  )
  return {
    messages: chat?.messages ?? 0,
    conclusions: chat?.conclusions?.length ?? 0,
    commands: chat?.commands?.length ?? 0,
    files: files.length,
    images: images.length,
    read: predatesCallLog ? null : read.size,
    without_images: [...new Set(blind.map(({ seat }) => seat))],
  }
}

export function sawLines(state: ViewedRun): string[] {
  const { messages, conclusions, commands, files, images, read, without_images } = countSeen(state)
  const given = [
    ...(state.protocol.saw?.(state.input) ?? []),
    messages && `${plural(messages, "message")} of the chat`,
    conclusions && plural(conclusions, "earlier conclusion"),
    commands && `the output of ${plural(commands, "command")}`,
    files && plural(files, "attached file"),
    images && plural(images, "image"),
  ].filter(Boolean)
  const ran = listAllCommands(state).length
  const blind = without_images.map((seat) => seatAndModel(state, seat))
  return [
    `Saw: ${given.join(", ") || "the topic"}${read ? `; the seats read ${plural(read, "file")}` : ""}`,
    ...(ran ? [`Ran: ${plural(ran, "command")} of the seats, in the sandbox`] : []),
    ...(blind.length ? [`Could not see the ${images === 1 ? "image" : "images"}: ${blind.join(", ")}`] : []),
  ]
}

/** The pages that the researcher fetched. */
export function webSources(state: RunState): string[] {
  return [...new Set(attemptsOf(state).flatMap(({ calls = [] }) => calls.flatMap(({ url }) => url ?? [])))]
}

export function brokenCitations(state: RunState): { seat: string; place: string; fault: string }[] {
  const broken = [...state.turns.values()].flatMap(({ seat, outcome }) =>
    (outcome?.ok ? (outcome.citations ?? []) : []).flatMap(({ place, fault }) =>
      fault ? [{ seat, place, fault }] : [],
    ),
  )
  return [...new Map(broken.map((each) => [`${each.seat} ${each.place}`, each])).values()]
}
