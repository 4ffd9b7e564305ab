// The report's only script. The slider shows the run as it was at one entry of the timeline.
const slider = document.querySelector("#replay input")
const entries = document.querySelectorAll("article")

/** Each lane of the cost chart lists what had been spent by each event. */
function showCostAt(seq) {
  for (const lane of document.querySelectorAll("[data-steps]")) {
    const [, width = "0%", text = ""] = JSON.parse(lane.dataset.steps).findLast(([at]) => at <= seq) ?? []
    lane.querySelector("i").style.width = width
    lane.lastElementChild.textContent = text
  }
}

function show() {
  const entry = entries[slider.value - 1]
  const seq = Number(entry.dataset.seq)
  for (const part of document.querySelectorAll("[data-seq]"))
    part.classList.toggle("later", Number(part.dataset.seq) > seq)
  showCostAt(seq)
  document.querySelector("#replay output").textContent = entry.dataset.title
  document.querySelector(".current")?.classList.remove("current")
  entry.classList.add("current")
  return entry
}

slider.addEventListener("input", () => show().scrollIntoView())
// Paper gets the whole run, with nothing folded away.
addEventListener("beforeprint", () => {
  showCostAt(Number.POSITIVE_INFINITY)
  for (const fold of document.querySelectorAll("details")) fold.open = true
})
addEventListener("afterprint", () => slider.value === slider.max || show())
