import type { Edits } from "../change/collect.ts"

/* Which earlier reviews lead from a change's start as near to its end as they can. */

/** A review in which every reviewer read its whole step. */
export interface ReviewedStep {
  run: string
  from: string
  to: string
}

export interface Route {
  steps: ReviewedStep[]
  /** What differs from the last step's end to the change's. */
  edits: Edits
}

export interface Way {
  from: string
  to: string
  /** The trees of the change's commits, oldest first. */
  commitTrees(): Promise<string[]>
  /** Null if the patches are over `maxBytes`, or git no longer has the older state. */
  compare(from: string, to: string, maxBytes: number): Promise<Edits | null>
  /** Larger edits are not worth reading in place of the whole change. */
  mostEditBytes: number
  mostSteps: number
}

const MOST_COMPARED = 5

type Reached = Map<string, ReviewedStep[]>

/** Adds each state that steps lead to from `start`, by the fewest steps, and of equal ones by the newest. */
function spread(reached: Reached, start: string, steps: readonly ReviewedStep[], mostSteps: number): void {
  const queue = [start]
  for (const state of queue) {
    const before = reached.get(state) ?? []
    for (const step of before.length < mostSteps ? steps : []) {
      if (step.from !== state || reached.has(step.to)) continue
      reached.set(step.to, [...before, step])
      queue.push(step.to)
    }
  }
}

/** The states that were reviewed last, and `also`. */
function pickLatest(reached: Reached, steps: readonly ReviewedStep[], also: string): string[] {
  const latest = new Set(steps.map(({ to }) => to).filter((state) => reached.get(state)?.length))
  return [...new Set([also, ...latest.values().take(MOST_COMPARED)])]
}

/** A commit with nothing to review in it, such as a lock file's, has no review, and must not break the chain. */
async function bridgeCommits(reached: Reached, steps: readonly ReviewedStep[], way: Way): Promise<string> {
  const trees = [way.from, ...(await way.commitTrees())]
  for (;;) {
    const at = trees.findLastIndex((tree) => reached.has(tree))
    const [furthest = way.from, next] = trees.slice(at)
    if (!next || reached.has(way.to)) return furthest
    const states = pickLatest(reached, steps, furthest)
    const compared = await Promise.all(states.map((state) => way.compare(state, next, 0)))
    const same = states.find((_, index) => compared[index]?.editsElsewhere === false)
    if (!same) return furthest
    reached.set(next, reached.get(same) ?? [])
    spread(reached, next, steps, way.mostSteps)
  }
}

const sizeOf = ({ edits }: Route): number => edits.changes.reduce((sum, { patch }) => sum + patch.length, 0)

/** `steps` are newest first. Null if none of them helps. */
export async function findRoute(steps: readonly ReviewedStep[], way: Way): Promise<Route | null> {
  if (steps.length === 0) return null
  const reached: Reached = new Map([[way.from, []]])
  spread(reached, way.from, steps, way.mostSteps)
  const furthest = reached.has(way.to) ? way.to : await bridgeCommits(reached, steps, way)
  const ends = reached.has(way.to) ? [way.to] : pickLatest(reached, steps, furthest)
  const routes = await Promise.all(
    ends.map(async (end): Promise<Route[]> => {
      const taken = reached.get(end) ?? []
      const last = taken.at(-1)
      const edits = last && (await way.compare(last.to, way.to, way.mostEditBytes))
      return edits && !edits.editsElsewhere ? [{ steps: taken, edits }] : []
    }),
  )
  return routes.flat().sort((a, b) => sizeOf(a) - sizeOf(b))[0] ?? null
}
