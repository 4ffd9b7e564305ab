import type { Ending } from "../log/events.ts"
import type { Input } from "../log/inputs.ts"
import type { Run } from "../run/run.ts"
import { discuss } from "./discuss/discuss.ts"

/** Raise a protocol's flow when its turn keys change meaning. */
export const FLOWS: Record<Input["protocol"], number> = { discuss: 1 }

export function runProtocol(run: Run, input: Input): Promise<Ending> {
  switch (input.protocol) {
    case "discuss":
      return discuss(run, input)
  }
}
