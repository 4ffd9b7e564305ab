import { join } from "node:path"
import Ajv from "ajv"
import { commit } from "./reviewing.ts"
import { commitAll, git, onCleanUp, REPO, scratch } from "./scratch.ts"

/* GitHub on loopback, over a real repository. Every request is checked against GitHub's own OpenAPI description. */

export const TOKEN = "made-up-token-0123456789"
const description = await Bun.file(join(REPO, "node_modules/@octokit/openapi/generated/api.github.com.json")).json()
const ajv = new Ajv({ strict: false, validateFormats: false })
const follow = (part) =>
  part.$ref
    ? part.$ref
        .split("/")
        .slice(1)
        .reduce((at, key) => at[key], description)
    : part

const routes = Object.entries(description.paths).map(([template, operations]) => ({
  template,
  operations,
  pattern: new RegExp(`^${template.replace(/\{(\w*(?:number|_id))\}/g, "\\d+").replace(/\{[^}]+\}/g, "[^/]+")}$`),
}))

function findFault(method, url, body) {
  const operation = routes.find(({ pattern, operations }) => pattern.test(url.pathname) && operations[method])
    ?.operations[method]
  if (!operation) return "no such operation"
  const known = (operation.parameters ?? []).map((parameter) => follow(parameter).name)
  const unknown = [...url.searchParams.keys()].find((name) => !known.includes(name))
  if (unknown) return `unknown parameter ${unknown}`
  const schema = operation.requestBody?.content["application/json"].schema
  if (!schema) return body ? "it takes no body" : undefined
  return ajv.validate({ ...schema, additionalProperties: false }, body) ? undefined : ajv.errorsText()
}

/** `remote` has request 7, from the branch `topic` into `base`. Lists come two to a page. */
export function mockGitHub(remote, { base = "main", login = "moot-user" } = {}) {
  const own = login ? { login, type: "User" } : { login: "github-actions[bot]", type: "Bot" }
  const hub = {
    requests: [],
    faults: [],
    reviews: [],
    lineComments: [],
    comments: [],
    body: "",
    interfere: () => undefined,
  }
  const sha = (ref) => git(remote, "rev-parse", ref).trim()
  let lastId = 100

  function isInDiff({ path, line, start_line = line }, at) {
    const hunks = git(remote, "diff", `${base}...${at}`, "--", path).matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))?/gm)
    return hunks.some(([, first, count = 1]) => +first <= start_line && line < +first + +count)
  }

  function answer(method, url, body) {
    const route = `${method} ${url.pathname.replace("/repos/team/app", "")}`
    const list = {
      "GET /pulls/7/reviews": hub.reviews,
      "GET /pulls/7/comments": hub.lineComments,
      "GET /issues/7/comments": hub.comments,
    }[route]
    if (list) {
      const end = 2 * url.searchParams.get("page")
      return Response.json(list.slice(end - 2, end), {
        headers: end < list.length ? { link: `<${url}>; rel="next"` } : {},
      })
    }
    if (route === "GET /user")
      return login ? Response.json(own) : Response.json({ message: "Not accessible" }, { status: 403 })
    if (route === "GET /pulls/7") {
      const ends = { head: { sha: sha("refs/pull/7/head") }, base: { ref: base, sha: sha(base) } }
      return Response.json({
        state: "open",
        title: "THE TITLE",
        body: hub.body,
        html_url: "https://github.com/team/app/pull/7",
        ...ends,
      })
    }
    if (route === "POST /pulls/7/reviews") {
      const texts = [body, ...body.comments].map((each) => each.body)
      if (texts.some(({ length }) => length > 65_536) || !body.comments.every((each) => isInDiff(each, body.commit_id)))
        return Response.json({ message: "Unprocessable Entity" }, { status: 422 })
      hub.reviews.push({ id: ++lastId, user: own, body: body.body, event: body.event })
      hub.lineComments.push(...body.comments.map((comment) => ({ id: ++lastId, user: own, ...comment })))
      return Response.json({})
    }
    const edited = [...hub.reviews, ...hub.lineComments].find(({ id }) => route.endsWith(`/${id}`))
    return edited?.user === own
      ? Response.json(Object.assign(edited, body))
      : Response.json({ message: "Not Found" }, { status: 404 })
  }

  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const { method } = request
      const url = new URL(request.url)
      const body = method === "GET" ? undefined : await request.json()
      const line = `${method} ${url.pathname.replace("/repos/team/app", "")}`
      hub.requests.push(line)
      const fault = findFault(method.toLowerCase(), url, body)
      if (fault) hub.faults.push(`${line}: ${fault}`)
      if (fault) return Response.json({ message: fault }, { status: 400 })
      if (request.headers.get("authorization") !== `Bearer ${TOKEN}`)
        return Response.json({ message: "Bad credentials" }, { status: 401 })
      return hub.interfere(line, body) ?? answer(method, url, body)
    },
  })
  onCleanUp(() => server.stop(true))
  return Object.assign(hub, {
    env: { GITHUB_API_URL: server.url.origin, GITHUB_REPOSITORY: "team/app", GITHUB_TOKEN: TOKEN },
    /** The writes since this was last called. */
    takeWrites: () => hub.requests.splice(0).filter((line) => !line.startsWith("GET")),
  })
}

/** A repository whose request 7 grows by each `push`. */
export function repositoryWithRequest(files) {
  const remote = commitAll(scratch(files))
  git(remote, "branch", "topic")
  function push(edits) {
    git(remote, "switch", "-q", "topic")
    commit(remote, edits)
    git(remote, "update-ref", "refs/pull/7/head", "HEAD")
    git(remote, "switch", "-q", "main")
  }
  return { remote, push }
}
