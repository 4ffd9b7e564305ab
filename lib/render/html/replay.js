// The report's only script. The slider shows the run as it was at one entry of the timeline.
const slider = document.querySelector("#replay input")
const entries = document.querySelectorAll("article")

/** Each lane lists what its time or its cost had come to by each event. */
function showLanesAt(seq) {
  for (const lane of document.querySelectorAll("[data-steps]")) {
    const [, text = "", width = "0%"] = JSON.parse(lane.dataset.steps).findLast(([at]) => at <= seq) ?? []
    lane.querySelector(".cost")?.style.setProperty("width", width)
    lane.lastElementChild.textContent = text
  }
}

/** Until the last entry, the chart of votes stays at the top of the screen, scrolled to the latest vote. */
function pinVotes() {
  const isReplaying = document.body.classList.toggle("replaying", slider.value !== slider.max)
  const chart = document.querySelector(".pinned")
  if (!chart) return
  document.documentElement.style.setProperty("--pinned", `${isReplaying ? chart.offsetHeight : 0}px`)
  const cast = [...chart.querySelectorAll("[data-seq]:not(.later)")].sort((a, b) => a.dataset.seq - b.dataset.seq)
  const latest = cast.at(-1) ?? chart.querySelector("[data-seq]")
  latest.scrollIntoView({ block: "nearest", inline: "end" })
}

function show() {
  const entry = entries[slider.value - 1]
  const seq = Number(entry.dataset.seq)
  for (const part of document.querySelectorAll("[data-seq]"))
    part.classList.toggle("later", Number(part.dataset.seq) > seq)
  showLanesAt(seq)
  document.querySelector("#replay output").textContent = entry.dataset.title
  document.querySelector("#totals").textContent = entry.dataset.totals
  document.querySelector(".current")?.classList.remove("current")
  entry.classList.add("current")
  return entry
}

slider.addEventListener("input", () => {
  const entry = show()
  pinVotes()
  entry.scrollIntoView()
})
// Paper gets the whole run, with nothing folded away.
addEventListener("beforeprint", () => {
  showLanesAt(Number.POSITIVE_INFINITY)
  for (const fold of document.querySelectorAll("details")) fold.open = true
})
addEventListener("afterprint", () => slider.value === slider.max || show())
