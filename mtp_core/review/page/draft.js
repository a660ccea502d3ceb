// The text that the reviewer edits. Its marks follow the edits, and each offers what the systems heard there.

import { $, element } from "./parts.js";

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\u3000-\u303f\u30fc\uff00-\uffef]/u;
const needsSpace = (left, right) => /\S$/.test(left) && /^\S/.test(right) && !UNSPACED.test(left.at(-1) + right[0]);

export class Draft {
  box = $("#words");
  text = "";
  marks = [];
  open = null;

  constructor(onChange) {
    this.onChange = onChange;
    this.box.oninput = () => {
      this.#follow(this.box.value, this.box.selectionEnd);
      this.open = null;
      this.#draw();
      onChange();
    };
    // A word that is typed where the draft has none gets its spaces.
    this.box.onbeforeinput = event => {
      const isGap = this.open && this.open.start === this.open.end;
      if (!isGap || event.inputType !== "insertText" || !/^[\p{L}\p{N}]/u.test(event.data)) return;
      event.preventDefault();
      this.#choose(event.data);
      this.box.selectionStart = this.box.selectionEnd;
      this.close();
    };
    this.box.onclick = () => {
      const { selectionStart: start, selectionEnd: end } = this.box;
      this.#offer(this.marks.find(mark => mark.start <= start && end <= mark.end));
    };
    this.box.onblur = () => this.close();
    addEventListener("resize", () => this.#draw());
  }

  start(item, text, marks) {
    // The file counts code points, and a browser UTF-16 units.
    const points = [...item.draft], units = count => points.slice(0, count).join("").length;
    this.text = item.draft;
    this.marks = item.disputed.map(({ start, end, others }) => (
      { start: units(start), end: units(end), readings: [points.slice(start, end).join(""), ...others] }
    ));
    this.box.value = text;
    this.#follow(this.box.value, 0);
    this.marks = marks ?? this.marks;
    this.box.focus();
    this.box.setSelectionRange(0, 0);
    this.close();
  }

  // Selects the next mark, so that typing replaces it. False if there is none.
  step(by) {
    const { selectionStart: start, selectionEnd: end } = this.box;
    let mark = by > 0 ? this.marks.find(own => own.start >= end && !(own.seen && own.end === end)) : this.marks.findLast(own => own.start < start);
    if (this.open) mark = this.marks[this.marks.indexOf(this.open) + by];
    if (mark) this.#select(mark);
    else this.close();
    return Boolean(mark);
  }

  cycle(by) {
    const { readings, start, end } = this.open;
    const now = readings.indexOf(this.text.slice(start, end));
    this.#choose(readings.at((now + by) % readings.length));
  }

  close() {
    this.open = null;
    this.#draw();
  }

  clear() {
    this.#replace(0, this.text.length, "");
  }

  #select(mark) {
    this.box.focus();
    this.box.setSelectionRange(mark.start, mark.end);
    this.#offer(mark);
  }

  #offer(mark) {
    this.open = mark;
    if (mark) mark.seen = true;
    this.#draw();
  }

  #choose(reading) {
    const mark = this.open, marks = this.marks.map(own => ({ ...own })), at = this.marks.indexOf(mark);
    const { length } = this.text;
    this.open = null;
    // The spaces around it are set anew, since it may be or become empty.
    const left = this.text.slice(0, mark.start).trimEnd(), right = this.text.slice(mark.end).trimStart();
    const lead = needsSpace(left, reading) ? " " : "", trail = needsSpace(left + reading, right) ? " " : "";
    this.#replace(left.length, length - right.length, lead + reading + trail);
    for (const later of marks.slice(at + 1)) {
      later.start += this.text.length - length;
      later.end += this.text.length - length;
    }
    marks[at].start = left.length + lead.length;
    marks[at].end = marks[at].start + reading.length;
    this.marks = marks;
    this.#select(marks[at]);
    this.onChange();
  }

  #replace(start, end, text) {
    this.box.focus();
    this.box.setSelectionRange(start, end);
    // Unlike setRangeText, this can be undone.
    if (text || start < end) document.execCommand(text ? "insertText" : "delete", false, text);
  }

  // An edit inside a mark resizes it, and one across its edge ends it. The caret tells which of two like letters is new.
  #follow(text, caret) {
    const old = this.text, growth = text.length - old.length;
    let from = 0, to = old.length;
    while (to > 0 && to + growth > caret && old[to - 1] === text[to + growth - 1]) to--;
    while (from < Math.min(to, to + growth) && old[from] === text[from]) from++;
    this.text = text;
    if (text === old) return;
    this.marks = this.marks.flatMap(mark => {
      if (mark.start <= from && to <= mark.end) return { ...mark, end: mark.end + growth, seen: true };
      if (to <= mark.start) return { ...mark, start: mark.start + growth, end: mark.end + growth };
      return from >= mark.end ? mark : [];
    });
  }

  #draw() {
    const pieces = [];
    let position = 0, anchor;
    for (const mark of this.marks) {
      const className = mark === this.open ? "open" : mark.seen ? "seen" : "";
      const shown = element("mark", { className, textContent: this.text.slice(Math.max(position, mark.start), mark.end) });
      pieces.push(this.text.slice(position, mark.start), shown);
      position = Math.max(position, mark.end);
      if (mark === this.open) anchor = shown;
    }
    $("#marked").replaceChildren(...pieces, `${this.text.slice(position)}\n`);
    const { length } = this.marks;
    $("#dispute span").textContent = length ? `Next marked word (${this.marks.filter(own => !own.seen).length} left)` : "No marked words";
    $("#dispute").disabled = !length;
    $("#readings").hidden = !anchor;
    if (anchor) this.#drawReadings(anchor);
  }

  #drawReadings(anchor) {
    const list = $("#readings"), now = this.text.slice(this.open.start, this.open.end);
    const options = this.open.readings.map(reading => element("div", {
      role: "option", dir: "auto", ariaSelected: String(reading === now), className: reading ? "" : "nothing",
      onclick: () => this.#choose(reading),
    }, reading || "no word"));
    list.replaceChildren(...options, element("small", {}, element("kbd", {}, "↓"), " or type"));
    const frame = $("#editor").getBoundingClientRect(), line = anchor.getClientRects()[0] ?? frame;
    list.style.left = `${Math.max(0, Math.min(line.left - frame.left - 14, frame.width - list.offsetWidth))}px`;
    // Above, where it hides only what has been checked.
    list.style.top = `${line.top - frame.top - list.offsetHeight - 6}px`;
    list.scrollIntoView({ block: "nearest" });
  }
}
