import { realHost } from "./support/real-host.ts"
import { cleanUp, commitAll } from "./support/scratch.ts"
import { isVerdict } from "./support/scripts.ts"
import { moot } from "./support/shell.ts"

const TOPIC = "PostgreSQL or MySQL for a high-write log?"

const LINES = {
  advocate: [
    "A log is append-only and read by time range. PostgreSQL partitions by day, and a BRIN index on the timestamp stays tiny. The risk is vacuum. A test that showed it falling behind would change my mind.\n\nPOSITION: PostgreSQL, partitioned by day",
    "Vacuum has little to do when rows are never updated, and dropping a partition leaves no dead rows. I concede that it needs a job to create partitions ahead.\n\nVOTE: A",
  ],
  critic: [
    "InnoDB appends in primary-key order, and MySQL's replication is simple to run. PostgreSQL's vacuum is one more thing to tune at a high write rate. Cheap expiry of old rows would change my mind.\n\nPOSITION: MySQL with an auto-increment key",
    "Dropping partitions answers my worry about vacuum, and MySQL has nothing like BRIN for range scans. Alert on a missing partition.\n\nVOTE: A",
  ],
}
const VERDICT =
  "Use PostgreSQL, partitioned by day, with a BRIN index on the timestamp. Expiry is a partition drop, which removes the main objection, vacuum. The best case against it is the partition job that must never fail. Choose MySQL if the team already runs it and nothing else."

const show = (title, text) => console.log(`\n━━━ ${title}\n\n${text.trimEnd()}`)

try {
  console.log("The real OpenCode and this plugin, on a scripted provider on loopback. No real model is called.")
  const { chat, server, root } = await realHost(1, {
    script: (call) => (isVerdict(call) ? VERDICT : LINES[call.seat][call.round - 1]),
    settings: { models: ["scripted/alpha", "scripted/beta"], judge: "scripted/gamma" },
    prepare: commitAll,
  })
  show(`/debate ${TOPIC}`, await chat.command("debate", TOPIC))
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
