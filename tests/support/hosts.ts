/** The versions of OpenCode that the contract tests run against. */
export const HOSTS = [1, 2]
