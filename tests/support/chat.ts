/* A user's chat, through each host's HTTP API. */

const textOf = (parts) => parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("")

async function chatV1(call, title) {
  const { id } = await call("POST", "/session", title ? { title } : {})
  return {
    id,
    command: async (command, args = "") =>
      textOf((await call("POST", `/session/${id}/command`, { command, arguments: args })).parts),
    say: async (text, more = {}) =>
      textOf((await call("POST", `/session/${id}/message`, { parts: [{ type: "text", text }], ...more })).parts),
    abort: () => call("POST", `/session/${id}/abort`),
    children: () => call("GET", `/session/${id}/children`),
    sessions: () => call("GET", "/session"),
  }
}

export function openChat(server, directory, { title = "test" } = {}) {
  const call = (method, path, body) => server.request(directory, method, path, body)
  return chatV1(call, title).then((chat) => ({ ...chat, call }))
}
