/* The engine's one door. Nothing outside this folder imports any other file of it. */

export { Allowance } from "./budget/allowance.ts"
export {
  type ExpectedTurns,
  type Forecast,
  forecastOf,
  type PriceRange,
  priceRange,
  withoutRecorded,
} from "./budget/forecast.ts"
export { askJudge, historyBudget, type Passage, withinBudget } from "./prompts/compact.ts"
export { evidenceOf, type Recap, recapCommands } from "./prompts/evidence.ts"
export { materials, request, systemPrompt, tagged } from "./prompts/prompt.ts"
export { refuseIfRunning, stopRun } from "./run/claim.ts"
export { type CallContext, openEnvironment, type RunEnvironment, type RunFlags } from "./run/environment.ts"
export { type ForkRequest, turnsKept } from "./run/fork.ts"
export { Journal } from "./run/journal.ts"
export {
  type CountRate,
  isRunOf,
  type LoadedRun,
  type OtherRuns,
  type Patched,
  type PayloadsOf,
  type Protocol,
  type ProtocolStats,
} from "./run/protocol.ts"
export { allEnded, majorityOf, quorumOf, Run } from "./run/run.ts"
export { SharedQuorum } from "./run/shared-quorum.ts"
export {
  forkRun,
  type RunResult,
  refuseOtherFlow,
  resultOf,
  resumeRun,
  type StartedRun,
  type StartOptions,
  startRun,
  validateInput,
} from "./run/start.ts"
export { openRuns, RunStore } from "./run/store.ts"
export { type ModelChain, onOwnModels, plainSeat, Roster, seatsByStem } from "./seating/roster.ts"
export { selected } from "./seating/selector.ts"
export type {
  AgentInfo,
  CacheUse,
  Catalog,
  Host,
  HostFailure,
  HostResponse,
  ModelInfo,
  OfferedTool,
  Permission,
  Question,
} from "./turns/host.ts"
export { type Repair, type Repaired, turnsThatRead, turnsWithRepairs } from "./turns/repair.ts"
export type { Answer, TurnRequest, TurnResult, Work } from "./turns/request.ts"
