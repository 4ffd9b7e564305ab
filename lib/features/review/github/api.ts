import { request } from "@octokit/request"
import * as v from "valibot"
import { sleep } from "../../../base/clock.ts"
import { messageOf, Refusal } from "../../../base/refusal.ts"
import { oneLine } from "../../../base/text.ts"
import type { Access } from "./access.ts"

/* GitHub's REST API for one pull request. This file loads Octokit, so it is itself loaded only when needed. */

const REQUEST_MS = 30_000
const PAGE = 100
const MOST_PAGES = 30
const MOST_WAITS = 2
/** GitHub asks for this where it names no time. A limit that lasts longer is not waited out. */
const LONGEST_WAIT_MS = 60_000

const Failed = v.object({
  status: v.number(),
  message: v.string(),
  response: v.object({ headers: v.record(v.string(), v.unknown()) }),
})

export class GitHubError extends Refusal {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message)
  }
}

/** How long a rate limit asks to wait. Undefined for any other failure. */
function findWait({ status, message, response: { headers } }: v.InferOutput<typeof Failed>): number | undefined {
  if (status !== 403 && status !== 429) return undefined
  if (headers["retry-after"]) return Number(headers["retry-after"]) * 1000
  if (headers["x-ratelimit-remaining"] === "0")
    return Math.max(1000, Number(headers["x-ratelimit-reset"]) * 1000 - Date.now())
  return status === 429 || /rate limit/i.test(message) ? LONGEST_WAIT_MS : undefined
}

const Author = v.nullish(v.object({ login: v.string(), type: v.optional(v.string()) }))
const Comment = v.object({
  id: v.number(),
  user: Author,
  body: v.nullish(v.string(), ""),
  created_at: v.nullish(v.string()),
  submitted_at: v.nullish(v.string()),
})
export type Comment = v.InferOutput<typeof Comment>

/** One on code that has since changed has no line. */
const LineComment = v.object({
  ...Comment.entries,
  path: v.string(),
  line: v.nullish(v.number()),
  start_line: v.nullish(v.number()),
  in_reply_to_id: v.nullish(v.number()),
})

export type PostedComment = v.InferOutput<typeof LineComment>

const PullRequest = v.object({
  state: v.string(),
  title: v.string(),
  body: v.nullish(v.string(), ""),
  html_url: v.string(),
  head: v.object({ sha: v.pipe(v.string(), v.hexadecimal()) }),
  base: v.object({ ref: v.string(), sha: v.pipe(v.string(), v.hexadecimal()) }),
})
export type PullRequest = v.InferOutput<typeof PullRequest>

export class GitHub {
  readonly #repository: string
  readonly #pull: string

  constructor(
    private readonly access: Access,
    private readonly number: number,
    private readonly signal: AbortSignal,
  ) {
    this.#repository = `/repos/${access.repository}`
    this.#pull = `${this.#repository}/pulls/${number}`
  }

  /** Only a rate limit is tried again. After any other failure a write may have been made. */
  async #send(route: string, parameters: object = {}): Promise<{ data: unknown; headers: { link?: string } }> {
    const { url: baseUrl, token } = this.access
    for (let waits = 0; ; waits++) {
      const signal = AbortSignal.any([this.signal, AbortSignal.timeout(REQUEST_MS)])
      try {
        return await request(route, {
          ...parameters,
          baseUrl,
          headers: { authorization: `Bearer ${token}` },
          request: { signal },
        })
      } catch (error) {
        const said = oneLine(messageOf(error).replaceAll(token, ""), 200)
        if (!v.is(Failed, error)) throw new GitHubError(0, `GitHub could not be reached: ${said}`)
        const wait = findWait(error)
        if (wait === undefined) throw new GitHubError(error.status, `GitHub answered ${error.status}: ${said}`)
        if (waits === MOST_WAITS || !(wait <= LONGEST_WAIT_MS))
          throw new GitHubError(429, `GitHub's rate limit is used up, for about ${Math.ceil(wait / 60_000)} min.`)
        await sleep(wait, this.signal)
      }
    }
  }

  #parse<Output>(schema: v.GenericSchema<unknown, Output>, data: unknown): Output {
    const parsed = v.safeParse(schema, data)
    if (!parsed.success) throw new GitHubError(0, `${this.access.url} did not answer as GitHub does.`)
    return parsed.output
  }

  async #list<Item>(path: string, item: v.GenericSchema<unknown, Item>): Promise<Item[]> {
    const items: Item[] = []
    for (let page = 1; page <= MOST_PAGES; page++) {
      const { data, headers } = await this.#send(`GET ${path}`, { per_page: PAGE, page })
      items.push(...this.#parse(v.array(item), data))
      if (!headers.link?.includes('rel="next"')) return items
    }
    throw new GitHubError(0, `The request has over ${PAGE * MOST_PAGES} comments.`)
  }

  async readRequest(): Promise<PullRequest> {
    return this.#parse(PullRequest, (await this.#send(`GET ${this.#pull}`)).data)
  }

  listComments = (): Promise<Comment[]> => this.#list(`${this.#repository}/issues/${this.number}/comments`, Comment)
  listReviews = (): Promise<Comment[]> => this.#list(`${this.#pull}/reviews`, Comment)
  listLineComments = (): Promise<PostedComment[]> => this.#list(`${this.#pull}/comments`, LineComment)

  /** Null for the token of a workflow or an app, which may not ask. */
  async findOwnLogin(): Promise<string | null> {
    try {
      return this.#parse(v.object({ login: v.string() }), (await this.#send("GET /user")).data).login
    } catch (error) {
      if (error instanceof GitHubError && (error.status === 403 || error.status === 404)) return null
      throw error
    }
  }

  /** It neither approves nor requests changes. */
  async createReview(commit: string, body: string, comments: readonly object[]): Promise<void> {
    await this.#send(`POST ${this.#pull}/reviews`, { commit_id: commit, event: "COMMENT", body, comments })
  }

  async updateReview(id: number, body: string): Promise<void> {
    await this.#send(`PUT ${this.#pull}/reviews/${id}`, { body })
  }

  async updateLineComment(id: number, body: string): Promise<void> {
    await this.#send(`PATCH ${this.#repository}/pulls/comments/${id}`, { body })
  }
}
