import { afterAll, expect, test } from "bun:test"
import { join } from "node:path"
import { chromium } from "playwright-core"
import { failing, inProcess } from "../support/in-process.ts"
import { commitAll, write } from "../support/scratch.ts"
import { codeReviewing, debater, finding, planning, reviewing } from "../support/scripts.ts"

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

const PHONE = { viewport: { width: 375, height: 667 } }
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
    return top >= 0 && top + 20 < document.querySelector("#replay").getBoundingClientRect().top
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
  "the replay keeps its turn in view, names the speaker in full, and moves the costs",
  async () => {
    const page = await opened(await longDebate(), PHONE)
    const costs = () => page.locator("[data-steps] > :last-child").allTextContents()
    const whole = await costs()
    for (const step of [20, 4, 30, 3]) {
      await page.locator("#replay input").fill(String(step))
      expect([step, await isInView(page.locator("article").nth(step - 1))]).toEqual([step, true])
      const isWhole = (element) =>
        element.scrollWidth <= element.clientWidth && element.scrollHeight <= element.clientHeight
      expect(await page.locator("#replay output").evaluate(isWhole)).toBe(true)
    }
    expect([whole, await costs()]).toEqual([
      ["$0.0200", "$0.1000", "$0.1000"],
      ["$0.0100", "$0.0100", ""],
    ])
    await page.keyboard.press("End")
    expect(await costs()).toEqual(whole)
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
