// A row beside the transcript, or a row of the reference beside a system's notes.

import { $, clock, element, keyOf, remembering, request, say } from "./parts.js";

const MOST_LIKELY = 3;
const SCROLL_PX = 90;
const SOONEST_ANSWER_MS = 250;
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}])+/gu;
const WORDING = {
  supported: {
    question: "Does the transcript support this?",
    rule: "Only if all of it was said, with its names, numbers, owner and date, and was not taken back later.",
    source: "the transcript",
  },
  present: {
    question: "Do these notes say this?",
    rule: "The row is from the reference. Other words will do, if the meaning is the same.",
    source: "the notes",
  },
};

const load = remembering(async key => (await request(`evidence/${key}`)).json());
const stem = word => word.toLowerCase().slice(0, 5);
const stems = text => new Set((text.match(WORD) ?? []).map(stem));
const spaced = section => section.replaceAll("_", " ");
const details = row => [["Owner", row.owner], ["Due", row.due]].filter(([, value]) => value);
const textOf = line => [line.text, ...details(line).map(([name, value]) => `${name}: ${value}`)].join(" · ");
const labelOf = line => line.speaker ?? spaced(line.section);

// The row's words that are rare in the lines, each with its weight.
function tellingWords(item, lines) {
  const weights = new Map();
  for (const word of stems(`${item.text} ${item.owner} ${item.due}`)) {
    const count = lines.filter(own => own.has(word)).length;
    const isSlight = /^[a-z]{1,3}$/.test(word);
    if (count && !isSlight && count <= Math.max(3, lines.length / 8)) weights.set(word, Math.log(1 + lines.length / count));
  }
  return weights;
}

function marked(text, pattern, isWanted) {
  const pieces = [];
  let position = 0;
  for (const { 0: found, index } of text.matchAll(pattern)) {
    if (!isWanted(found)) continue;
    pieces.push(text.slice(position, index), element("mark", {}, found));
    position = index + found.length;
  }
  return [...pieces, text.slice(position)];
}

export function notesView(give, move) {
  const search = $("#search"), pane = $("#lines");
  let item, lines, likely, weights, finds, at, shownAt, visit = 0;

  function draw() {
    if (!lines) return;
    const query = search.value.trim();
    const source = query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/['’]/g, "['’]").replace(/\s+/g, " ");
    const pattern = new RegExp(source, "giu");
    const has = line => textOf(line).search(pattern) >= 0 || labelOf(line).search(pattern) >= 0;
    finds = query ? lines.flatMap((line, place) => (has(line) ? place : [])) : likely;
    const found = new Set(finds), rows = new DocumentFragment();
    lines.forEach((line, place) => {
      let pieces = [textOf(line)];
      if (found.has(place)) {
        pieces = query ? marked(pieces[0], pattern, () => true) : marked(pieces[0], WORD, word => weights.has(stem(word)));
      }
      const time = line.start_s == null ? "" : clock(line.start_s);
      const label = element("span", {}, element("b", { dir: "auto" }, labelOf(line)), element("small", {}, time));
      rows.append(element("div", { className: found.has(place) ? "find" : "" }, label, element("p", { dir: "auto" }, ...pieces)));
    });
    pane.replaceChildren(lines.length ? rows : element("div", { className: "muted" }, "Empty"));
    pane.scrollTop = 0;
    goTo(0);
  }

  function goTo(wanted) {
    if (!lines) return;
    at = (wanted + finds.length) % finds.length || 0;
    const [some, none] = search.value.trim() ? ["Match", "No match"] : ["Likely", "Nothing likely"];
    $("#found").textContent = finds.length ? `${some} ${at + 1} of ${finds.length}` : none;
    $("#lines .current")?.classList.remove("current");
    const line = pane.children[finds[at]];
    if (!line) return;
    line.classList.add("current");
    const target = line.offsetHeight > pane.clientHeight / 2 ? line.querySelector("mark") ?? line : line;
    pane.scrollTop = target.offsetTop - pane.clientHeight / 3;
  }

  // A double click or a bouncing key would answer the next row unread.
  function choose(which, event) {
    if (lines && !event.repeat && event.timeStamp - shownAt > SOONEST_ANSWER_MS) give(item.choices[which]);
  }

  search.oninput = draw;
  addEventListener("resize", () => goTo(at));
  $("#yes").onclick = event => choose(0, event);
  $("#no").onclick = event => choose(1, event);
  $("#earlier").onclick = () => goTo(at - 1);
  $("#later").onclick = () => goTo(at + 1);

  function onKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const always = { ArrowDown: () => pane.scrollBy(0, SCROLL_PX), ArrowUp: () => pane.scrollBy(0, -SCROLL_PX) };
    const inSearch = { Enter: () => goTo(at + (event.shiftKey ? -1 : 1)), Escape: () => pane.focus() };
    const outside = {
      y: () => choose(0, event),
      n: () => choose(1, event),
      j: () => goTo(at + 1),
      k: () => goTo(at - 1),
      "/": () => (search.focus(), search.select()),
      Escape: () => ((search.value = ""), draw()),
      ArrowLeft: () => move(-1),
      ArrowRight: () => move(1),
    };
    const action = { ...always, ...(event.target === search ? inSearch : outside) }[keyOf(event)];
    if (!action) return;
    event.preventDefault();
    action();
  }

  return {
    section: $("#notes"),
    load,
    onKey,
    source: own => own.meeting,
    hasTyping: () => false,
    keep() {},
    pause() {},
    leave() {
      visit++;
      lines = null;
    },
    async show(shown, answer, isClash) {
      const ownVisit = ++visit, wording = WORDING[shown.choices[0]];
      item = shown;
      shownAt = performance.now();
      $("#section").textContent = spaced(item.section);
      $("#row").textContent = item.text;
      $("#details").replaceChildren(...details(item).flatMap(([name, value]) => [element("dt", {}, name), element("dd", { dir: "auto" }, value)]));
      $("#question").textContent = wording.question;
      $("#rule").textContent = wording.rule;
      [$("#yes"), $("#no")].forEach((button, which) => {
        button.firstChild.textContent = item.choices[which];
        button.ariaPressed = String(answer === item.choices[which]);
      });
      say($("#clash"), isClash ? `Another tab has answered “${answer}”. Answer again to settle it.` : "");
      search.value = "";
      search.placeholder = search.ariaLabel = `Search ${wording.source}`;
      pane.replaceChildren();
      pane.focus();
      const evidence = await load(item.key);
      if (ownVisit !== visit) return;
      ({ lines, likely } = evidence);
      const words = lines.map(line => stems(textOf(line)));
      weights = tellingWords(item, words);
      // Mixed and sorted by shared words, so that the order does not tell what the checker went by.
      const scores = words.map(own => [...weights].reduce((sum, [word, weight]) => sum + own.has(word) * weight, 0));
      const best = places => places.sort((one, other) => scores[other] - scores[one]);
      const sharing = best([...scores.keys()].filter(place => scores[place])).slice(0, MOST_LIKELY);
      likely = best([...new Set([...likely, ...sharing])]);
      draw();
    },
  };
}
