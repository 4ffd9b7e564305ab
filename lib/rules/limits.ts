/** Input past these is refused before any model is called. */
export const LIMITS = {
  seats: 12,
  models: 100,
  options: 12,
  rounds: 10,
  reviewRounds: 100,
  topicChars: 100_000,
  contextChars: 400_000,
  labelChars: 300,
  files: 10,
  fileBytes: 256 * 1024,
  allFileBytes: 1024 * 1024,
  settingsBytes: 256 * 1024,
  nesting: 64,
  importBytes: 256 * 1024 * 1024,
} as const
