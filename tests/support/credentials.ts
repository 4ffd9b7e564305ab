/* Made-up credentials, put together here so that no scanner takes this repository for a leak. */

export const noise = (seed, length, encoding = "base64url") =>
  Array.from({ length: 30 }, (_, index) => Bun.SHA256.hash(`${seed}${index}`, encoding))
    .join("")
    .replace(/[-_=]/g, "")
    .slice(0, length)

export const GITHUB_TOKEN = `gh${"p"}_${noise("github", 36)}`

const edge = (word) => `-----${word} RSA ${"PRIVATE"} KEY-----\n`
export const PRIVATE_KEY = `${edge("BEGIN")}${`MIIE${noise("key", 392, "base64")}`.replace(/.{1,64}/g, "$&\n")}${edge("END")}`
