import { existsSync, statSync } from "node:fs"
import { homedir } from "node:os"
import { isAbsolute, sep } from "node:path"
import { isRepository, type Project, projectAt } from "../../base/project.ts"
import { Refusal } from "../../base/refusal.ts"
import type { Call } from "../../commands/dispatch.ts"
import { realPath, within } from "../../workspace/paths.ts"
import { secretKindOf } from "../../workspace/secret-files.ts"
import { PrivateOpenCode } from "../headless/client.ts"

/* The runs of one MCP session. A run outlasts the call that starts it, since clients wait for only so long. */

/** 8,000 tokens, with room for a notice. */
export const RESULT_BYTES = 23_500

interface Job {
  /** Its run's id once it has one, and until then a name of this session's. */
  id: string
  project: Project
  latest: string
  /** Its run has ended or paused, so the log has the rest. */
  isInLog: boolean
  stop: AbortController
  text: Promise<string>
  listeners: Set<(text: string) => void>
}

export interface Caller {
  signal: AbortSignal | undefined
  onProgress(text: string): void
}

/** A model must not make a project of just any folder, such as ~/.ssh. `start` is where the user's client began this server. */
export function openProject(directory: string, start: Project): Project {
  if (!isAbsolute(directory) || !existsSync(directory) || !statSync(directory).isDirectory())
    throw new Refusal(`directory must be the absolute path of the project's folder, and "${directory}" is none.`)
  const project = projectAt(directory)
  const { root } = project
  const isPrivate =
    within(root, realPath(homedir())) !== null || root.split(sep).some((name) => secretKindOf(name) === "folder")
  if (isPrivate)
    throw new Refusal(
      `Seats may not read ${root}, which holds the user's home folder or secrets. Name a project's folder.`,
    )
  if (!isRepository(root) && root !== start.root)
    throw new Refusal(`${root} is in no git repository, and is not the folder that this server was started in.`)
  return project
}

export class Jobs implements AsyncDisposable {
  readonly #jobs = new Map<string, Job>()
  #hasSpent = false
  #opencode: PrivateOpenCode | undefined

  constructor(private readonly waitMs: number) {}

  start(project: Project, call: Call): Job {
    const { directory } = project
    // It kept the account of what this session has spent.
    if (this.#opencode?.hasEnded && this.#hasSpent)
      throw new Refusal(
        "This session's OpenCode has ended. Start no other run; tell the user, who can restart the server.",
      )
    if (!this.#opencode || this.#opencode.hasEnded) this.#opencode = new PrivateOpenCode(directory)
    const id = `call-${this.#jobs.size + 1}`
    const stop = new AbortController()
    const reply = this.#opencode.run({ directory, call, resultBytes: RESULT_BYTES }, stop.signal, (report) => {
      if (report.type !== "progress") return
      Object.assign(job, { id: report.run, latest: report.text })
      this.#hasSpent = true
      this.#jobs.set(job.id, job)
      for (const listener of job.listeners) listener(report.text)
    })
    const text = reply.then((done) => {
      job.isInLog = job.id !== id
      return done.text
    })
    // Nobody may be waiting when it fails.
    text.catch(() => {})
    const job: Job = { id, project, latest: "It is starting", isInLog: false, stop, text, listeners: new Set() }
    this.#jobs.set(job.id, job)
    return job
  }

  find(id: string): Job | undefined {
    return this.#jobs.get(id)
  }

  /** The result, or how to ask for it again. A caller that cancels pauses the run. */
  async wait(job: Job, { signal, onProgress }: Caller): Promise<string> {
    using listening = new DisposableStack()
    const cancel = (): void => job.stop.abort()
    signal?.addEventListener("abort", cancel)
    if (signal?.aborted) cancel()
    job.listeners.add(onProgress)
    listening.defer(() => job.listeners.delete(onProgress))
    const late = Promise.withResolvers<null>()
    listening.adopt(setTimeout(late.resolve, this.waitMs, null), clearTimeout)
    const text = await Promise.race([job.text, late.promise])
    return (
      text ??
      `Run ${job.id} is still going. Call \`result\` with run "${job.id}" to wait for it, and do not start it again.\n${job.latest}`
    )
  }

  /** Pauses the runs that are under way. */
  async [Symbol.asyncDispose](): Promise<void> {
    for (const { stop } of this.#jobs.values()) stop.abort()
    await Promise.allSettled(this.#jobs.values().map(({ text }) => text))
    await this.#opencode?.[Symbol.asyncDispose]()
  }
}
