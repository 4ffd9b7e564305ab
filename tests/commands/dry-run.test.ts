import { expect, test } from "bun:test"
import { priceLines } from "../../lib/commands/dry-run.ts"

test.each([
  [[0.3205, 6.84], "$0.32 to $6.84"],
  [[0.0312, 0.5], "$0.03 to $0.50"],
  [[0.0012, 0.05], "$0.0012 to $0.0500"],
])("the price range %j is rounded alike at both ends", (dollars, range) =>
  expect(priceLines({ requests: [1, 2], dollars, unpriced: [] }, null)[0]).toStartWith(`About ${range},`),
)
