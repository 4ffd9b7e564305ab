const Z_95 = 1.96
const SIGNIFICANCE = 0.05

/** Wilson's 95% interval for a share. Unlike the usual one, it holds for few cases, and for none or all of them. */
export function interval(times: number, of: number): [low: number, high: number] {
  if (of === 0) return [0, 1]
  const squared = Z_95 ** 2
  const middle = (times + squared / 2) / (of + squared)
  const spread = (Z_95 / (of + squared)) * Math.sqrt((times * (of - times)) / of + squared / 4)
  return [Math.max(0, middle - spread), Math.min(1, middle + spread)]
}

/** The chance of at least `heads` in `tosses` of a fair coin. */
function chanceOfAtLeast(heads: number, tosses: number): number {
  let exactly = 0.5 ** tosses
  let chance = 0
  for (let count = 0; count <= tosses; count++) {
    if (count >= heads) chance += exactly
    exactly *= (tosses - count) / (count + 1)
  }
  return chance
}

/**
 * Whether `a` found more than `b` beyond chance, by a one-sided sign test on the cases where just one of them did.
 * Each list says for every case whether the bug was found, and has null for one that was not scored.
 */
export function findsMore(a: readonly (boolean | null)[], b: readonly (boolean | null)[]): boolean {
  const wins = a.filter((found, index) => found === true && b[index] === false).length
  const losses = a.filter((found, index) => found === false && b[index] === true).length
  return chanceOfAtLeast(wins, wins + losses) <= SIGNIFICANCE
}
