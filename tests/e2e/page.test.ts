import { afterAll, expect, test } from "bun:test"
import { join } from "node:path"
import { chromium } from "playwright-core"
import { history, plantedBugs, skilled } from "../support/history.ts"
import { failing, inProcess } from "../support/in-process.ts"
import { commitAll, scratch, write } from "../support/scratch.ts"
import { codeReviewing, debater, finding, planning, reviewing } from "../support/scripts.ts"
import { generateTask, solving } from "../support/solving.ts"

const executablePath = Bun.which("chromium")
if (!executablePath) console.warn("Chromium is missing, so the tests of the HTML report are skipped.")
let browser = null
afterAll(() => browser?.close())

async function opened(t, options = {}) {
  await t.moot("export --format html --out report.html")
  browser ??= await chromium.launch({
    executablePath,
    args: ["--disable-background-networking", "--disable-component-update"],
  })
  const page = await browser.newPage(options)
  const requests = []
  page.on("request", (request) => requests.push(request.url()))
  await page.goto(`file://${join(t.root, "report.html")}`)
  return Object.assign(page, { requestsMade: requests })
}

const HOSTILE =
  '<script>document.title="OWNED"</script><img src="http://127.0.0.1:9/x"> [a](javascript:1) ![b](http://127.0.0.1:9/y) "></article>\n# Forged'

test.skipIf(!executablePath)(
  "the report has its charts, replays by its slider, fits a phone, and keeps a reply as text",
  async () => {
    const t = inProcess({
      script: (call) => `${HOSTILE}\n${"wide".repeat(60)}\n\n${debater()(call)}`,
      settings: { models: ["scripted/alpha", "scripted/beta"] },
    })
    await t.moot(`debate --option X --option '"><img src=x>' Which <b>one</b>?`)
    const page = await opened(t, { viewport: { width: 375, height: 700 } })
    expect(await page.locator("h1, .chart h2").allTextContents()).toEqual([
      "Which <b>one</b>?",
      "Votes by round",
      "Turns in time",
      "Cost by model",
    ])
    expect(await page.locator(".votes .mark").allTextContents()).toEqual(["A", "A", "B", "A"])
    expect([
      await page.locator("img, a:not([href^='#']), main script").count(),
      await page.title(),
      page.requestsMade.length,
    ]).toEqual([0, "Which <b>one</b>?", 1])
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(375)
    await page.evaluate(`document.body.append(Object.assign(document.createElement("script"), { text: "ran = true" }))`)
    expect(await page.evaluate("globalThis.ran")).toBeUndefined()

    await page.locator("#replay input").fill("3")
    expect([await page.locator("article:visible").count(), await page.locator(".votes .later").count()]).toEqual([3, 2])
    expect(await page.locator("#replay output").textContent()).toBe("Round 1, opening: critic")

    const paper = () => page.evaluate("getComputedStyle(document.body).backgroundColor")
    const light = await paper()
    await page.emulateMedia({ colorScheme: "dark" })
    expect(await paper()).not.toBe(light)
  },
)

test.skipIf(!executablePath)("the report shows plan diffs and findings", async () => {
  const t = inProcess({ script: reviewing({ "reviewer-1": "rollback" }) })
  await t.moot("ricks Plan it")
  expect(await (await opened(t)).locator(".diff .added").allTextContents()).toEqual(["+rollback"])
  write(commitAll(t.root), { "sum.js": "i <= list.length" })
  t.script = codeReviewing({ lead: finding() })
  await t.moot("review")
  expect(await (await opened(t)).locator("h2:text('Confirmed') + h3").textContent()).toContain("The loop reads past")
})

const PHONE = { viewport: { width: 390, height: 667 } }
const MODELS = { models: ["scripted/alpha", "scripted/beta", "scripted/gamma"] }

/** The texts of the matches that reach past the right edge of the page. */
const cutOff = (page, selector) =>
  page.$$eval(selector, (all) =>
    all
      .filter((each) => each.getBoundingClientRect().right > document.documentElement.clientWidth + 1)
      .map((each) => each.textContent),
  )

const isInView = (locator) =>
  locator.evaluate((element) => {
    const { top } = element.getBoundingClientRect()
    const pinned = document.querySelector(".replaying .pinned")?.getBoundingClientRect().bottom ?? 0
    return top >= pinned && top + 20 < document.querySelector("#replay").getBoundingClientRect().top
  })

/** Whether the element is on the screen, with nothing on top of its middle. */
const isUncovered = (locator) =>
  locator.evaluate((element) => {
    const { x, y, width, height } = element.getClientRects()[0]
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2))
  })

/** Ten rounds of long arguments, each with a table of twelve columns. */
async function longDebate() {
  const row = (cell) => `|${Array.from({ length: 12 }, (_, column) => cell(column)).join("|")}|`
  const wide = [row((column) => `Heading${column}`), row(() => "---"), row((column) => `cellvalue${column}`)].join("\n")
  const script = (call) => `${"A long argument. ".repeat(60)}\n\n${wide}\n\n${debater(99)(call)}`
  const t = inProcess({ script, settings: { ...MODELS, termination: { enable_stalemate_detection: false } } })
  await t.moot(`debate --rounds 10 --context "${"Background. ".repeat(900)}" Which?`)
  return t
}

test.skipIf(!executablePath)(
  "the verdict is on the first screen, and every link leads to a part of the page",
  async () => {
    const page = await opened(await longDebate(), PHONE)
    expect(await isInView(page.locator("h2").first())).toBe(true)
    expect(await page.locator("nav a").allTextContents()).toEqual(await page.locator("h2").allTextContents())
    expect((await page.locator("h2").allTextContents()).slice(-3)).toEqual(["Turns in time", "Cost by model", "Stats"])
    await page.locator("nav a:text('Materials')").click()
    expect(await isInView(page.locator("h2:text('Materials')"))).toBe(true)
    expect(await cutOff(page, ".prose td, .lane > *, #replay > *")).toEqual([])
  },
)

test.skipIf(!executablePath)(
  "the replay keeps its turn in view, names the speaker in full, and moves the votes and the totals",
  async () => {
    const page = await opened(await longDebate(), PHONE)
    const costs = () => page.locator(".lane:has(.cost) > :last-child").allTextContents()
    const whole = await costs()
    for (const step of [20, 4, 30, 3]) {
      await page.locator("#replay input").fill(String(step))
      expect([step, await isInView(page.locator("article").nth(step - 1))]).toEqual([step, true])
      const latestVote = page.locator(".votes tr:nth-child(2) .mark:not(.later)").last()
      expect([step, await isUncovered(latestVote)]).toEqual([step, true])
      const isWhole = (element) =>
        element.scrollWidth <= element.clientWidth && element.scrollHeight <= element.clientHeight
      expect(await page.locator("#replay output").evaluate(isWhole)).toBe(true)
    }
    expect([whole, await costs()]).toEqual([
      ["$0.0200", "$0.1000", "$0.1000"],
      ["$0.0100", "$0.0100", ""],
    ])
    const totals = () => Promise.all([page.locator("#totals").textContent(), page.locator(".whole-run.later").count()])
    expect(await totals()).toEqual(["2 answers · 220 tokens · cost $0.0200", 1])
    await page.keyboard.press("End")
    expect([await costs(), await totals()]).toEqual([whole, ["22 answers · 2420 tokens · cost $0.2200", 0]])
  },
)

const hasPoppler = Bun.which("pdftotext") !== null
if (!hasPoppler) console.warn("pdftotext is missing, so the printed report is not tested.")

test.skipIf(!executablePath || !hasPoppler)(
  "it prints whole after the slider has moved, with every column and its bars",
  async () => {
    const t = await longDebate()
    const page = await opened(t, { colorScheme: "dark" })
    await page.locator("#replay input").fill("2")
    const path = join(t.root, "report.pdf")
    await page.pdf({ path, format: "A4" })
    const text = Bun.spawnSync(["pdftotext", "-layout", path, "-"]).stdout.toString()
    expect(text).toMatch(/Round 10, rebuttal: critic.*Cost by model.*scripted\/beta +\$0\.1000/s)
    expect(text.match(/cellvalue11/g).length).toBe(
      await page.locator("td:text-is('cellvalue11'), td :text-is('cellvalue11')").count(),
    )
    expect(text).toMatch(/Tally by round.*Round 10/s)
    // The colour of the cost chart's bars, as three bytes of a picture of the last pages.
    const last = text.split("\f").findIndex((sheet) => sheet.includes("Cost by model")) + 1
    const picture = Bun.spawnSync(["pdftoppm", "-r", "40", "-f", `${last}`, "-l", `${last + 1}`, path]).stdout
    expect(picture.includes(Buffer.from("0f7b6c".repeat(20), "hex"))).toBe(true)
  },
)

test.skipIf(!executablePath)("a phone shows a ranking's scores, and each links to its plan", async () => {
  const t = inProcess({ script: planning(), settings: MODELS })
  await t.moot("lab --workflow plan Add login")
  await t.moot("lab --workflow blind_review")
  const page = await opened(t, PHONE)
  expect(await cutOff(page, "td")).toEqual([])
  await page.locator("#ranking + .wide a").last().click()
  expect(await page.locator(":target ~ .prose").first().textContent()).toContain("Merit 4.")
})

test.skipIf(!executablePath)("a chart of votes has a row for a failed seat, and explains every mark", async () => {
  const script = (call) => (call.model === "gamma" ? failing("auth") : reviewing({ "reviewer-2": "rollback" })(call))
  const t = inProcess({ script, settings: MODELS })
  await t.moot("ricks Plan it")
  const page = await opened(t)
  expect(await page.locator(".votes td").allTextContents()).toEqual(["YES", "YES", "revise", "–", "failed", "–"])
  expect(await page.locator(".legend .mark").allTextContents()).toEqual(["YES", "revise", "failed", "–"])
  t.script = (call) => (call.model === "gamma" ? failing("auth") : debater()(call))
  await t.moot("debate --agents advocate,critic,reviewer Which?")
  expect((await (await opened(t)).locator(".votes tr").allTextContents()).at(-1)).toBe("reviewerfailedfailed")
})

const LONG_NAMES = {
  alpha: "openrouter/alpha/claude-sonnet-4.5-20250929-thinking",
  beta: "amazon-bedrock/beta/us.meta.llama4-maverick-17b-instruct-v1:0",
  gamma: "google-vertex/gamma/gemini-2.5-flash-preview-09-2025",
}
const LONG_MODELS = { models: Object.values(LONG_NAMES) }
const LONG_CATALOG = {
  models: [...LONG_MODELS.models, "scripted/lead"].map((id) => ({
    id,
    variants: [],
    window: 190_000,
    output: 8000,
    price: { input: 1, output: 2 },
    usesTools: true,
  })),
}
const withLongNames = (options) => inProcess({ settings: LONG_MODELS, catalog: LONG_CATALOG, ...options })

/** The words in tables that lie on two lines. One that no line could hold may break after a slash or a hyphen. */
const listBrokenWords = (page) =>
  page.$$eval("th, td", (cells) =>
    cells.flatMap((cell) => {
      const walker = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT)
      const letters = []
      while (walker.nextNode()) {
        const node = walker.currentNode
        for (let at = 0; at < node.length; at++) {
          const range = new Range()
          range.setStart(node, at)
          range.setEnd(node, at + 1)
          letters.push(range.getBoundingClientRect())
        }
      }
      return [...cell.textContent.matchAll(/\S+/g)].flatMap(({ 0: word, index }) => {
        const own = letters.slice(index, index + word.length)
        const isTooLong = own.reduce((sum, { width }) => sum + width, 0) > cell.closest(".wide").clientWidth
        const breaksAfter = (at) => own[at + 1]?.top > own[at].top + 5 && !(isTooLong && "/-".includes(word[at]))
        return own.some((_, at) => breaksAfter(at)) ? word : []
      })
    }),
  )

const TABLE = `| State | File | Why |\n|---|---|---|\n| Closed | \`source/index.ts\` | ${"A long reason. ".repeat(9)} |`

async function evaluated(bugs) {
  const script = skilled({ alpha: () => true, beta: (bug) => bug % 2 === 0, gamma: () => false })
  const t = withLongNames({ root: history(scratch(), plantedBugs(bugs)), script })
  await t.moot("eval --yes")
  return t
}

const afterRunning = (line, script) => async () => {
  const t = withLongNames({ script })
  await t.moot(line)
  return t
}

test.skipIf(!executablePath).each([
  ["debate", afterRunning("debate Which?", (call) => `${TABLE}\n\n${debater()(call)}`)],
  ["ricks", afterRunning("ricks Plan it", reviewing({ "reviewer-2": "rollback" }))],
  ["plan", afterRunning("plan Add login", planning())],
  ["eval", () => evaluated(2)],
  [
    "solve",
    async () => {
      const task = generateTask()
      const t = solving(task, ["right", "the lower half"], { catalog: LONG_CATALOG })
      await t.moot(`solve --models ${LONG_NAMES.alpha},${LONG_NAMES.beta} ${task.topic}`)
      return t
    },
  ],
])("a phone shows the tables of a %s with long model names, and breaks no word", async (_, run) => {
  const page = await opened(await run(), PHONE)
  expect(await page.locator("td", { hasText: LONG_NAMES.beta }).count()).toBeGreaterThan(0)
  expect([await listBrokenWords(page), await cutOff(page, "td, td *, .lane > *, .plot text")]).toEqual([[], []])
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(390)
})

test.skipIf(!executablePath)(
  "an eval's page marks finds, names a link's case, and keeps the focus in view",
  async () => {
    const page = await opened(await evaluated(3), PHONE)
    const link = (text) => page.locator(`td a:text-is('${text}')`).first()
    const colour = (text) => link(text).evaluate((element) => getComputedStyle(element).color)
    expect(await colour("found")).not.toBe(await colour("missed"))

    const links = await page.locator("a").count()
    for (let index = 0; index < links; index++) {
      await page.keyboard.press("Tab")
      expect([index, await isUncovered(page.locator(":focus"))]).toEqual([index, true])
    }
    await link("missed").click()
    expect(await page.locator(":target").textContent()).toEndWith("missed, in case 1 (Fix the overrun in total 3)")
  },
)

test.skipIf(!executablePath)("a page says what Moot is, what a follow-up follows, and holds every claim", async () => {
  const t = inProcess({ settings: MODELS })
  await t.moot("debate Which database?")
  await t.moot("followup And with no DBA?")
  const page = await opened(t, PHONE)
  expect(await isInView(page.getByText(/Made by Moot.*Each seat is a model/))).toBe(true)
  expect(await page.locator("#what-it-follows + .prose").textContent()).toMatch(/Which database\?.*Use PostgreSQL/)

  write(commitAll(t.root), { "sum.js": "i <= list.length" })
  t.script = codeReviewing({ alpha: finding(), beta: finding({ title: "The loop reads past the list's end" }) })
  expect((await t.moot("review --verbose")).text).toContain("1 other claim in full, in the exports")
  expect(await (await opened(t)).locator("summary").allTextContents()).toEqual(["1 other claim in full"])
})
