import { chmodSync } from "node:fs"
import { join } from "node:path"
import { scratch } from "./scratch.ts"

/** A folder for the PATH, whose `bwrap` is this shell script. `$real` is the system's own. */
export function withBubblewrap(script) {
  const folder = scratch({ bwrap: `#!/bin/bash\nreal=${Bun.which("bwrap")}\n${script}\n` }, "bin")
  chmodSync(join(folder, "bwrap"), 0o755)
  return `${folder}:${process.env.PATH}`
}

/** The real one, but as old as that of Ubuntu 24.04. */
export const withoutOverlays = () =>
  withBubblewrap(
    '[[ " $* " == *" --overlay-src "* ]] && { echo "bwrap: Unknown option" >&2; exit 1; }\nexec $real "$@"',
  )

export const sandboxEnv = (more = {}) => ({ HOME: scratch({}, "home"), PATH: process.env.PATH, ...more })

/** The processes whose command line holds `mark`. */
export function listProcesses(mark) {
  const listed = Bun.spawnSync(["ps", "-A", "-ww", "-o", "args="]).stdout.toString()
  return listed.split("\n").filter((line) => line.includes(mark))
}

export function withProof(finding, script, search, replace) {
  const patch =
    search === undefined
      ? ""
      : `PATCH:\n\`\`\`\n<<<<<<< SEARCH\n${search}\n=======\n${replace}\n>>>>>>> REPLACE\n\`\`\`\n`
  return `${finding}PROOF:\n\`\`\`sh\n${script}\n\`\`\`\n${patch}`
}
