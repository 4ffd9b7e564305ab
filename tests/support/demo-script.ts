import { isVerdict } from "./scripts.ts"

const LINES = {
  advocate: [
    "A log is append-only, and is read by time range. That suits **PostgreSQL**:\n\n- Partition by day, so that expiry is one `DROP TABLE`.\n- A BRIN index on the timestamp stays tiny.\n\nPOSITION: PostgreSQL",
    "Vacuum has little to do when rows are never updated, and dropping a partition leaves no dead rows. I concede that a job must create the partitions ahead.\n\nVOTE: A",
  ],
  critic: [
    "InnoDB appends in primary-key order, and MySQL's replication is simple to run. PostgreSQL's vacuum is one more thing to tune at a high write rate.\n\nPOSITION: MySQL",
    "Dropping partitions answers my worry about vacuum.\n\nVOTE: A",
  ],
}
const VERDICT =
  "Use PostgreSQL, partitioned by day. Old rows expire by dropping a partition, which removes the main objection, vacuum. Choose MySQL only if the team runs nothing else."

/** The debate that the demo runs and the README shows. */
export const DEMO = {
  topic: "PostgreSQL or MySQL for a high-write log?",
  script: (call) => (isVerdict(call) ? VERDICT : LINES[call.seat][call.round - 1]),
}
