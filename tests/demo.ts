import { DEMO } from "./support/demo-script.ts"
import { realHost } from "./support/real-host.ts"
import { cleanUp, commitAll } from "./support/scratch.ts"
import { moot } from "./support/shell.ts"

const show = (title, text) => console.log(`\n━━━ ${title}\n\n${text.trimEnd()}`)

try {
  console.log("The real OpenCode and this plugin, on a scripted provider on loopback. No real model is called.")
  const { chat, server, root } = await realHost(1, {
    script: DEMO.script,
    settings: { models: ["scripted/alpha", "scripted/beta"], judge: "scripted/gamma" },
    prepare: commitAll,
  })
  show(`/debate ${DEMO.topic}`, await chat.command("debate", DEMO.topic))
  await server.kill()
  for (const args of [
    ["replay", "last"],
    ["export", "last", "--format", "md"],
  ]) {
    const { out, err, code } = await moot(root, args)
    if (code !== 0) throw new Error(err)
    show(`moot ${args.join(" ")} (OpenCode is closed)`, out)
  }
} finally {
  await cleanUp()
}
