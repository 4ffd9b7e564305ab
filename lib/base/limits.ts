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
  replyChars: 1_000_000,
  files: 200,
  images: 8,
  imageBytes: 5 * 1024 * 1024,
  fileBytes: 256 * 1024,
  allFileBytes: 1024 * 1024,
  settingsBytes: 256 * 1024,
  reviewFiles: 5000,
  reviewFileBytes: 2 * 1024 * 1024,
  reviewBytes: 16 * 1024 * 1024,
  evalCases: 200,
  messages: 1_000_000,
  consensusChars: 128 * 1024 * 1024,
  nesting: 64,
  importBytes: 256 * 1024 * 1024,
} as const

export const TOO_LONG = {
  kind: "truncated",
  message: `the reply is over the limit of ${LIMITS.replyChars} characters`,
} as const
