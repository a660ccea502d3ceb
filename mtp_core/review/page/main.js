// The order of the items, and saving. An answer waits in the browser while it is sent, so going on takes no time.

import { notesView } from "./notes.js";
import { $, Drawer, element, request } from "./parts.js";
import { speechView } from "./speech.js";

const MOST_STEPS = 200;

let review, view, unsent;
let place = 0;
let shownAnswer = null; // What the reviewer saw, which is all that they may replace.
let isSending = false;
const queue = [];
const clashes = new Set();

const answerOf = item => queue.findLast(own => own.key === item.key)?.answer ?? item.answer;
const noun = () => (review.is_speech ? "Clip" : "Row");

function firstOpen() {
  const found = review.items.findIndex(item => answerOf(item) === null || clashes.has(item.key));
  return found < 0 ? review.items.length : found;
}

// Nobody goes past an item with no answer: leaving out the hard ones would flatter the rate.
const canVisit = wanted => wanted >= 0 && wanted <= firstOpen();

function show(wanted) {
  place = wanted;
  const item = review.items[place];
  view.leave();
  view.section.hidden = !item;
  $("#done").hidden = Boolean(item);
  showProgress();
  if (!item) return;
  shownAnswer = answerOf(item);
  patiently("This item cannot be shown", async () => {
    if (review.items[place]?.key !== item.key) return;
    await view.show(item, shownAnswer, clashes.has(item.key));
    for (const next of review.items.slice(place + 1).filter(own => own.answer === null).slice(0, 2)) view.load(next.key);
  });
}

function showProgress() {
  const { items } = review, item = items[place];
  const answered = items.filter(own => answerOf(own) !== null).length;
  $("#place").textContent = item ? `${noun()} ${place + 1} of ${items.length}` : "Done";
  document.title = `${$("#place").textContent} · mtp review`;
  $("#source").textContent = item ? view.source(item) : review.file;
  $("#status").textContent = queue.length ? "Saving…" : `${answered} saved`;
  $("#done h2").textContent = queue.length ? "Saving…" : `Every ${noun().toLowerCase()} has its answer`;
  $("#back").disabled = !canVisit(place - 1);
  $("#forth").disabled = !canVisit(place + 1);
  const size = Math.ceil(items.length / MOST_STEPS), steps = [];
  for (let start = 0; start < items.length; start += size) {
    const isAnswered = items.slice(start, start + size).every(own => answerOf(own) !== null);
    const isCurrent = start <= place && place < Math.min(start + size, items.length);
    steps.push(element("span", { className: isCurrent ? "current" : isAnswered ? "answered" : "" }));
  }
  Object.assign($("#steps"), { className: steps.length > 80 ? "many" : "", ariaValueNow: answered, ariaValueMax: items.length });
  $("#steps").replaceChildren(...steps);
}

function move(by) {
  if (canVisit(place + by)) show(place + by);
}

function give(answer) {
  const { key } = review.items[place];
  clashes.delete(key);
  if (answer !== shownAnswer) {
    const entry = { key, answer, was: shownAnswer };
    // After a kill, the file may have any of the answers that were on their way.
    const earlier = queue.filter(own => own.key === key);
    unsent.set(key, [...earlier, entry]);
    queue.push(entry);
    send();
  }
  show(firstOpen());
}

async function send() {
  if (isSending) return;
  isSending = true;
  while (queue.length) {
    const entry = queue[0];
    const [isClash, fresh] = await patiently("Your answer is not saved yet", async () => {
      const reply = await request("answer", entry);
      return [reply.status === 409, await reply.json()];
    });
    review = fresh;
    queue.shift();
    const later = queue.filter(own => own.key === entry.key);
    unsent.set(entry.key, later.length ? later : null);
    if (isClash && !later.length) {
      clashes.add(entry.key);
      view.keep(entry.key, entry.answer);
      show(review.items.findIndex(item => item.key === entry.key));
    } else if (!$("#done").hidden) {
      show(firstOpen());
    } else {
      showProgress();
    }
  }
  isSending = false;
}

// Nothing goes on while something has failed, so that no work is done in vain.
async function patiently(title, attempt) {
  const dialog = $("#trouble");
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      view?.pause();
      if (!dialog.open) {
        $("#trouble h2").textContent = title;
        $("#trouble p").textContent = error.message;
        dialog.showModal();
      }
      await new Promise(resolve => dialog.addEventListener("close", resolve, { once: true }));
    }
  }
}

async function askName() {
  const dialog = $("#welcome");
  dialog.onclose = () => dialog.returnValue || dialog.showModal();
  dialog.showModal();
  await new Promise(resolve => {
    $("#welcome form").onsubmit = event => resolve(event.preventDefault());
  });
  dialog.close("given");
  return patiently("Your name is not saved yet", async () => (await request("reviewer", { name: $("#name").value })).json());
}

function onKey(event) {
  if ($("dialog[open]") || event.isComposing || event.keyCode === 229) return; // Safari ends a composition with 229.
  if (event.key === "PageUp" || event.key === "PageDown") {
    event.preventDefault();
    move(event.key === "PageUp" ? -1 : 1);
  } else if (place < review.items.length) {
    view.onKey(event);
  } else if (event.key === "ArrowLeft") {
    move(-1);
  }
}

$("#trouble button").onclick = () => $("#trouble").close();
review = await patiently("The review cannot be opened", async () => (await request("review")).json());
if (!review.reviewer) review = await askName();
$("#reviewer").textContent = review.reviewer;
const drawer = name => new Drawer(JSON.stringify([review.id, review.reviewer, name]));
unsent = drawer("unsent");
view = review.is_speech ? speechView(give, drawer("typing")) : notesView(give, move);
queue.push(...review.items.flatMap(item => unsent.get(item.key) ?? []));
$("#back").onclick = () => move(-1);
$("#forth").onclick = () => move(1);
addEventListener("keydown", onKey);
// A click leaves the keys where they were.
$("main").onmousedown = event => event.target.closest("button, #wave, #readings") && event.preventDefault();
addEventListener("beforeunload", event => queue.length && event.preventDefault());
// An answer that was being changed comes before the first item that has none.
const edited = review.items.findIndex(item => view.hasTyping(item.key));
show(edited < 0 ? firstOpen() : Math.min(edited, firstOpen()));
send();
