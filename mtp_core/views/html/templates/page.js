// Sorting, search, zoom and live captions. Everything is read from the page, and written to it only as text.
"use strict";

const MOST_HITS = 500;
const MOST_CAPTIONS = 60;
const BOX_WIDTH = 1000;
const NARROWEST_VIEW_S = 5;
const TICK_STEPS_S = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600];

function element(tag, text = "") {
  const made = document.createElement(tag);
  made.textContent = text;
  return made;
}

function button(text, onClick) {
  const made = element("button", text);
  made.type = "button";
  made.addEventListener("click", onClick);
  return made;
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

function clock(seconds) {
  const whole = Math.floor(Math.abs(seconds));
  const twoDigits = value => String(value).padStart(2, "0");
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const front = hours ? `${hours}:${twoDigits(minutes)}` : minutes;
  return `${seconds <= -1 ? "−" : ""}${front}:${twoDigits(whole % 60)}`;
}

// A cell's number or time, or NaN if it has neither.
function valueOf(cell) {
  const written = cell.textContent.replaceAll(",", "").match(/(−?)(\d[\d.:]*)/);
  if (!written) return NaN;
  const size = written[2].split(":").reduce((sum, part) => 60 * sum + Number(part), 0);
  return written[1] ? -size : size;
}

function sortBy(table, heading) {
  const isNumeric = heading.classList.contains("n");
  const before = heading.getAttribute("aria-sort");
  const isDescending = before ? before === "ascending" : isNumeric;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", isDescending ? "descending" : "ascending");
  const sign = isDescending ? -1 : 1;
  const collator = new Intl.Collator("en", { numeric: true });
  const rows = [...table.tBodies[0].rows].map(row => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: isNumeric ? valueOf(cell) : cell.textContent };
  });
  rows.sort((a, b) => {
    if (!isNumeric) return sign * collator.compare(a.key, b.key);
    // A missing value is last in both directions.
    return Number.isNaN(a.key) - Number.isNaN(b.key) || sign * (a.key - b.key);
  });
  for (const { row } of rows) table.tBodies[0].append(row);
}

function makeSortable(table) {
  for (const heading of table.tHead.rows[table.tHead.rows.length - 1].cells) {
    heading.replaceChildren(button(heading.textContent, () => sortBy(table, heading)));
  }
}

// Without case and accents, so that "jose" finds "José".
function folded(text) {
  return text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").replaceAll("’", "'").toLowerCase();
}

// Each line of a list of errors holds a time, a speaker, what was said and what was heard, between tabs.
function listedErrors(section) {
  return [...section.querySelectorAll("pre.errors")].flatMap(list =>
    list.textContent.split("\n").filter(Boolean).map(line => {
      const [time, speaker, said, heard] = line.split("\t");
      const { system, recording } = list.dataset;
      return { system, cells: [said, heard, time, recording, speaker, system], words: folded(`${said}\t${heard}`) };
    }));
}

function makeSearchable(section) {
  const [input, choice, status, table] = ["input", "select", "output", "table"].map(tag => section.querySelector(tag));
  let errors;
  input.parentElement.hidden = false;
  input.parentElement.addEventListener("input", () => {
    errors ??= listedErrors(section);
    const wanted = folded(input.value).split(/\s+/).filter(Boolean);
    const ofSystem = choice?.value ? errors.filter(error => error.system === choice.value) : errors;
    const hits = ofSystem.filter(error => wanted.some(word => error.words.includes(word)));
    const bySystem = new Map();
    for (const { system } of hits) bySystem.set(system, (bySystem.get(system) ?? 0) + 1);
    const counts = [...bySystem].map(([system, count]) => `${counted(count, "error")} of ${system}`);
    status.textContent = wanted.length ? `${counts.join(", ") || "No listed error has this word"}.` : "";
    if (hits.length > MOST_HITS) status.append(` The first ${MOST_HITS} are shown.`);
    table.parentElement.hidden = !hits.length;
    table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
    table.tBodies[0].replaceChildren(...hits.slice(0, MOST_HITS).map(hit => {
      const row = element("tr");
      row.append(...hit.cells.map((text, column) => element(column ? "td" : "th", text)));
      row.cells[2].className = "n";
      return row;
    }));
  });
}

// Gives a timeline its buttons and its read-out. Returns a function that shows the time between two seconds.
function makeZoomable(timeline) {
  const [start, end] = [Number(timeline.dataset.start), Number(timeline.dataset.end)];
  const lanes = [...timeline.querySelectorAll("svg")];
  const unitsPerSecond = BOX_WIDTH / (end - start);
  const readout = element("output", "Point at a bar for its time.");
  let [from, width] = [start, end - start];
  let pointedAt = null;

  function show(middle, wantedWidth) {
    width = Math.min(Math.max(wantedWidth, NARROWEST_VIEW_S), end - start);
    from = Math.min(Math.max(middle - width / 2, start), end - width);
    for (const lane of lanes) {
      lane.setAttribute("viewBox", `${(from - start) * unitsPerSecond} 0 ${width * unitsPerSecond} 1`);
    }
    const step = TICK_STEPS_S.find(seconds => seconds >= width / 5) ?? width / 5;
    const ticks = [];
    for (let time = Math.ceil(from / step) * step; time < from + 0.9 * width; time += step) {
      ticks.push(element("span", clock(time)));
      ticks.at(-1).style.left = `${100 * (time - from) / width}%`;
    }
    timeline.querySelector(".axis").replaceChildren(...ticks);
  }

  function describe(lane, event) {
    const box = lane.getBoundingClientRect();
    const time = from + width * (event.clientX - box.left) / box.width;
    const reach = 2 * width / box.width;
    const bars = [...lane.querySelector("path").getAttribute("d").matchAll(/M([\d.]+) 0h([\d.]+)/g)]
      .map(([, left, length]) => [Number(left), Number(left) + Number(length)].map(x => start + x / unitsPerSecond));
    const within = margin => bars.find(([first, last]) => first - margin <= time && time <= last + margin);
    const bar = within(0) ?? within(reach);
    readout.textContent = clock(time);
    if (bar) {
      const [first, last] = bar.map(Math.round);
      readout.textContent = `${lane.getAttribute("aria-label")}, ${clock(first)} to ${clock(last)}`;
    }
    timeline.title = readout.textContent;
    if (event.type === "click") pointedAt = time;
  }

  function zoom(factor) {
    const isInView = pointedAt !== null && pointedAt >= from && pointedAt <= from + width;
    show(isInView ? pointedAt : from + width / 2, width * factor);
  }

  for (const lane of lanes) {
    for (const type of ["pointermove", "click"]) lane.addEventListener(type, event => describe(lane, event));
  }
  const controls = element("div");
  controls.className = "controls";
  controls.append(
    button("Zoom in", () => zoom(1 / 3)),
    button("Zoom out", () => zoom(3)),
    button("Earlier", () => show(from, width)),
    button("Later", () => show(from + width, width)),
    readout,
  );
  timeline.append(controls);
  return (first, last) => show((first + last) / 2, 3 * (last - first));
}

// Shows what was said and what the product had shown, at the time that the audio has reached.
function makePlayer(player) {
  const audio = player.querySelector("audio");
  if (!audio) return;
  const card = player.closest(".live-item");
  const [said, shown] = player.querySelectorAll(".screen");
  const [start, seconds] = [Number(player.dataset.start), Number(card.dataset.seconds)];
  const cues = [...player.querySelectorAll(".cues li")].map(row => ({
    kind: row.className,
    time: Number(row.dataset.time),
    end: Number(row.dataset.end),
    key: row.dataset.key,
    speaker: row.querySelector("bdi").textContent,
    text: row.querySelector("span").textContent,
  }));
  let drawn = null;

  function fill(screen, rows, now) {
    screen.replaceChildren(...rows.slice(-MOST_CAPTIONS).map(cue => {
      const [line, who, text] = [element("p"), element("bdi", cue.speaker), element("span", cue.text)];
      line.className = cue.kind === "said" && now < cue.end ? "said speaking" : cue.kind;
      who.className = "who";
      text.dir = "auto";
      line.append(who, text);
      return line;
    }));
    screen.scrollTop = screen.scrollHeight;
  }

  function draw(now) {
    const due = cues.filter(cue => cue.time <= now);
    const state = `${due.length} ${due.filter(cue => now < cue.end).length}`;
    const x = Math.min(BOX_WIDTH * now / seconds, BOX_WIDTH);
    card.querySelector(".now")?.setAttribute("d", Number.isFinite(now) ? `M${x} 0V100` : "");
    if (state === drawn) return;
    drawn = state;
    const fixed = new Map();
    let partial = null;
    for (const cue of due) {
      if (cue.kind === "final" || cue.kind === "signal") fixed.set(cue.key ?? cue, cue);
      if (cue.kind === "final" || cue.kind === "partial") partial = cue.kind === "partial" ? cue : null;
    }
    fill(said, due.filter(cue => cue.kind === "said"), now);
    fill(shown, [...fixed.values(), partial].filter(cue => cue?.text), now);
  }

  function follow() {
    draw(start + audio.currentTime);
    if (!audio.paused) requestAnimationFrame(follow);
  }

  audio.addEventListener("play", follow);
  audio.addEventListener("seeked", () => draw(start + audio.currentTime));
  card.querySelector("svg")?.addEventListener("click", event => {
    const box = event.currentTarget.getBoundingClientRect();
    audio.currentTime = Math.max(seconds * (event.clientX - box.left) / box.width - start, 0);
  });
  player.querySelector(".screens").hidden = false;
  draw(Infinity);
}

document.querySelectorAll(".player").forEach(makePlayer);
document.querySelectorAll("table.sortable").forEach(makeSortable);
document.querySelectorAll("section.search").forEach(makeSearchable);
const zoomers = new Map([...document.querySelectorAll(".timeline")].map(timeline => [timeline, makeZoomable(timeline)]));

// A link to a recording opens it. One that has times also zooms to them.
document.addEventListener("click", event => {
  const link = event.target.closest("a[href^='#']");
  const target = link && document.getElementById(link.hash.slice(1));
  if (!(target instanceof HTMLDetailsElement)) return;
  target.open = true;
  const [first, last] = [Number(link.dataset.start), Number(link.dataset.end)];
  const timeline = [...target.querySelectorAll(".timeline")].find(own => (first + last) / 2 <= Number(own.dataset.end));
  if (!timeline) return;
  event.preventDefault();
  zoomers.get(timeline)(first, last);
  timeline.scrollIntoView({ block: "center" });
});
