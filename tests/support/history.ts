import { git } from "./scratch.ts"

/** Makes `root` a repository of these commits, each as [message, files]. A null file is deleted. */
export function history(root, commits) {
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`
  const stream = commits.map(([message, files], index) => {
    const edits = Object.entries(files).map(([path, text]) =>
      text === null ? `D ${path}\n` : `M 644 inline ${path}\n${data(text)}`,
    )
    return `commit refs/heads/main\ncommitter test <test@example.com> ${1_600_000_000 + index * 60} +0000\n${data(message)}${edits.join("")}\n`
  })
  git(root, "init", "-q", "-b", "main")
  Bun.spawnSync(["git", "fast-import", "--quiet"], { cwd: root, stdin: Buffer.from(stream.join("")) })
  git(root, "reset", "-q", "--hard")
  return root
}

export const moduleText = (number, comparison = "<=", more = "") =>
  `export function total${number}(list) {\n  let sum = ${number}\n  for (let i = 0; i ${comparison} list.length; i++) sum += list[i]${more}\n  return sum\n}\n`

/** Bugs 1 to `count` come in one by one, and are fixed in that order. What only later commits hold says LATER. */
export function plantedBugs(count) {
  const numbers = Array.from({ length: count }, (_, index) => index + 1)
  return [
    [
      "Begin",
      { "README.md": "# Sums\n", "REVIEW.md": "The rule of then.\n", "AGENTS.md": "The instruction of then.\n" },
    ],
    ...numbers.map((number) => [`Add total ${number}`, { [`src/m${number}.js`]: moduleText(number) }]),
    ...numbers.map((number) => [
      `Fix the overrun in total ${number}\n\nLATER: it read one past the end.`,
      { [`src/m${number}.js`]: moduleText(number, "<", " // LATER") },
    ]),
    ["Add rules", { "REVIEW.md": "LATER rule.\n", "AGENTS.md": "LATER instruction.\n", "src/LATER.js": "later()\n" }],
  ]
}

const findingText = (number, title, quote) =>
  `FINDING: ${title}\nSEVERITY: major\nFILE: src/m${number}.js\nLINE: 3\nQUOTE: \`${quote}\`\nWHY: ${title}.\nFIX: Mend it.\n`

export const bugOf = ({ prompt }) => Number(/b\/src\/m(\d+)\.js/.exec(prompt)[1])

/** Each model finds the bugs that `skills` gives it. Those in `noisy` raise a false finding first. The judge is right. */
export function skilled(skills, noisy = []) {
  return (call) => {
    if (call.prompt.includes("<fix>")) {
      const match = /<finding number="(\d+)">\nThe loop reads past/.exec(call.prompt)?.[1]
      return `I compared them with the fix.\n\n**MATCH:** ${match ?? "none"}`
    }
    const number = bugOf(call)
    const findings = [
      ...(noisy.includes(call.model) ? [findingText(number, "A sum may lose precision", "let sum")] : []),
      ...(skills[call.model](number) ? [findingText(number, "The loop reads past the end", "i <= list.length")] : []),
    ]
    return findings.join("\n") || "NONE FOUND"
  }
}
