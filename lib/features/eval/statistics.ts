const Z_95 = 1.96
const SIGNIFICANCE = 0.05

/** The share of the bugs that a smaller panel may lose. */
export const MARGIN = 0.1

/** Wilson's 95% interval for a share. Unlike the usual one, it holds for few cases, and for none or all of them. */
export function interval(times: number, of: number): [low: number, high: number] {
  if (of === 0) return [0, 1]
  const squared = Z_95 ** 2
  const middle = (times + squared / 2) / (of + squared)
  const spread = (Z_95 / (of + squared)) * Math.sqrt((times * (of - times)) / of + squared / 4)
  return [Math.max(0, middle - spread), Math.min(1, middle + spread)]
}

/** The chance of at least `heads` in `tosses` of a coin that shows heads with `bias`. */
function chanceOfAtLeast(heads: number, tosses: number, bias: number): number {
  let exactly = (1 - bias) ** tosses
  let chance = 0
  for (let count = 0; count <= tosses; count++) {
    if (count >= heads) chance += exactly
    exactly *= ((tosses - count) / (count + 1)) * (bias / (1 - bias))
  }
  return chance
}

/**
 * Whether a panel that `missed` some of a larger one's `bugs` is shown to lose less than the margin, or more.
 * It can find no bug that the larger one misses, so the paired test of non-inferiority is an exact binomial test.
 */
export function testLoss(missed: number, bugs: number): "small" | "large" | "unknown" {
  if (1 - chanceOfAtLeast(missed + 1, bugs, MARGIN) <= SIGNIFICANCE) return "small"
  return chanceOfAtLeast(missed, bugs, MARGIN) <= SIGNIFICANCE ? "large" : "unknown"
}

/** The number of bugs at which `testLoss` would tell, if misses went on at this rate. Infinite beyond `most`. */
export function countBugsNeeded(missed: number, bugs: number, most: number): number {
  // Rounding away from the margin would promise an answer too early.
  const round = missed / bugs < MARGIN ? Math.ceil : Math.floor
  for (let more = bugs + 1; more <= most; more++)
    if (testLoss(round((missed * more) / bugs), more) !== "unknown") return more
  return Number.POSITIVE_INFINITY
}

/**
 * Whether `a` found more than `b` beyond chance, by a one-sided sign test on the cases where just one of them did.
 * Each list says for every case whether the bug was found, and has null for one that was not scored.
 */
export function findsMore(a: readonly (boolean | null)[], b: readonly (boolean | null)[]): boolean {
  const wins = a.filter((found, index) => found === true && b[index] === false).length
  const losses = a.filter((found, index) => found === false && b[index] === true).length
  return chanceOfAtLeast(wins, wins + losses, 0.5) <= SIGNIFICANCE
}
