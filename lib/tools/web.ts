import * as v from "valibot"
import type { HostTool } from "./tool.ts"

const Fetch = v.object({ url: v.string() })

export const WEB_TOOLS: readonly HostTool[] = [
  { name: "webfetch", findUrl: (input) => (v.is(Fetch, input) ? input.url : undefined) },
  { name: "websearch", findUrl: () => undefined },
]
