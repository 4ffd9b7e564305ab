/* A user's chat, through each host's HTTP API. */

const textOf = (parts) => parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("")

async function chatV1(call, title) {
  const { id } = await call("POST", "/session", title ? { title } : {})
  return {
    id,
    async command(command, args = "", files = []) {
      const parts = files.map(({ name, ...file }) => ({ type: "file", filename: name, mime: "text/plain", ...file }))
      return textOf((await call("POST", `/session/${id}/command`, { command, arguments: args, parts })).parts)
    },
    shown: async () => (await call("GET", `/session/${id}/message`)).map(({ parts }) => textOf(parts)).join("\n"),
    remove: () => call("DELETE", `/session/${id}`),
    say: async (text, more = {}) =>
      textOf((await call("POST", `/session/${id}/message`, { parts: [{ type: "text", text }], ...more })).parts),
    abort: (session = id) => call("POST", `/session/${session}/abort`),
    children: () => call("GET", `/session/${id}/children`),
    sessions: () => call("GET", "/session"),
  }
}

async function chatV2(call, title, directory) {
  const { id } = (await call("POST", "/api/session", { location: { directory }, ...(title ? { title } : {}) })).data
  const data = async (path) => (await call("GET", path)).data
  return {
    id,
    shown: async () =>
      JSON.stringify([await data(`/api/session/${id}/context`), await data(`/api/session/${id}/inbox`)]),
    remove: () => call("DELETE", `/api/session/${id}`),
    async command(name, text = "", files = []) {
      const before = await data(`/api/session/${id}/inbox`)
      await call("POST", `/api/session/${id}/command`, {
        name,
        text,
        files: files.map((file) => ({ uri: file.url, name: file.name })),
      })
      const posted = (await data(`/api/session/${id}/inbox`)).slice(before.length).map(({ payload }) => payload)
      return posted
        .flatMap((post) => (post.description?.includes(" has started.") ? [] : [post.description ?? post.text]))
        .join("\n")
    },
    async say(text) {
      await call("POST", `/api/session/${id}/prompt`, { text })
      await call("POST", `/api/experimental/session/${id}/wait`)
      return textOf(
        (await data(`/api/session/${id}/context`)).findLast(({ type }) => type === "assistant")?.content ?? [],
      )
    },
    abort: (session = id) => call("POST", `/api/session/${session}/interrupt`),
    children: () => data(`/api/session?parentID=${id}`),
    sessions: () => data("/api/session?limit=200"),
  }
}

export async function openChat(server, directory, { title = "test" } = {}) {
  const call = (method, path, body) => server.request(directory, method, path, body)
  return { ...(await (server.version === 1 ? chatV1 : chatV2)(call, title, directory)), call }
}
