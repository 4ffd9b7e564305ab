import { afterAll, expect, test } from "bun:test"
import { join } from "node:path"
import { chromium } from "playwright-core"
import { inProcess } from "../support/in-process.ts"
import { commitAll, write } from "../support/scratch.ts"
import { codeReviewing, debater, finding, reviewing } from "../support/scripts.ts"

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
    expect([await page.locator("img, a, main script").count(), await page.title(), page.requestsMade.length]).toEqual([
      0,
      "Which <b>one</b>?",
      1,
    ])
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
