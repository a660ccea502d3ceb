// A clip and its draft.

import { Draft } from "./draft.js";
import { $, clock, keyOf, remembering, request, say } from "./parts.js";

const STEP_S = 3;
const LEAD_S = 2;
const SLOW = 0.7;
const UNHEARD_S = 0.5;
const BARS = 160;
const WAV_HEADER_BYTES = 44;
const BLOCKED = "Press Enter to start the sound.";

const tidy = text => text.trim().replace(/\s+/g, " ");

const load = remembering(async key => {
  const bytes = await (await request(`clip/${key}`)).arrayBuffer();
  const samples = new Int16Array(bytes, WAV_HEADER_BYTES), size = samples.length / BARS;
  const levels = Array.from({ length: BARS }, (_, bar) => (
    Math.sqrt(samples.subarray(bar * size, (bar + 1) * size).reduce((sum, own) => sum + own * own, 0) / size)
  ));
  const loudest = Math.max(...levels, 500);
  return { wav: new Blob([bytes], { type: "audio/wav" }), levels: levels.map(level => level / loudest) };
});

export function speechView(give, typing) {
  const sound = $("#sound"), hint = $("#hint");
  const heard = new Set(), marksOf = new Map();
  let item, saved, levels, visit = 0;

  const draft = new Draft(() => {
    say(hint, "");
    typing.set(item.key, draft.text === (saved ?? item.draft) ? null : { text: draft.text, marks: draft.marks, was: saved });
  });
  const length = () => item.end_s - item.start_s;

  function play(from) {
    if (!levels) return;
    if (from !== undefined) sound.currentTime = Math.max(0, from);
    sound.play().catch(error => {
      if (error.name === "NotAllowedError") say(hint, BLOCKED);
      else if (error.name !== "AbortError") say(hint, "This browser cannot play the clip.");
    });
  }

  // The draft has no times, so its words are spread over the loud parts of the clip.
  function caretTime() {
    const loud = (levels ?? []).flatMap((level, bar) => (level > 0.1 ? bar : []));
    const share = draft.box.selectionStart / (draft.text.length + 1);
    return length() * (loud.length ? loud[Math.floor(share * loud.length)] / BARS : share);
  }

  function firstUnheard() {
    let time = 0;
    for (let range = 0; range < sound.played.length && sound.played.start(range) <= time + UNHEARD_S; range++) {
      time = sound.played.end(range);
    }
    return time > 0 && time >= length() - UNHEARD_S ? null : time;
  }

  function accept() {
    if (!levels) return;
    const answer = tidy(draft.text), from = firstUnheard();
    if (saved === null && !heard.has(item.key) && from !== null && (answer === tidy(item.draft) || !sound.played.length)) {
      say(hint, sound.played.length ? "Hear the clip to its end before you accept the draft as it is." : "");
      if (sound.paused || sound.currentTime > from + UNHEARD_S) play(from);
      return;
    }
    const { key } = item;
    marksOf.set(key, { text: draft.text, marks: draft.marks });
    give(saved !== null && answer === tidy(saved) ? saved : answer);
    typing.set(key, null);
  }

  function showTime() {
    if (!item) return;
    const time = levels ? sound.currentTime : 0;
    $("#wave").style.setProperty("--played", `${(100 * time) / length()}%`);
    $("#time").textContent = levels ? `${clock(time)} / ${clock(length())}` : "Loading…";
    $("#play span").textContent = sound.paused ? "Play" : "Pause";
  }

  function drawWave() {
    const bars = (levels ?? []).map((level, bar) => `M${bar + 0.5} ${19.6 - 19 * level}V${20.4 + 19 * level}`);
    for (const path of document.querySelectorAll("#wave path")) path.setAttribute("d", bars.join(""));
    showTime();
  }

  const actions = {
    play: () => (sound.paused ? play() : sound.pause()),
    step: () => play(sound.currentTime - STEP_S),
    replay: () => play(0),
    here: () => play(caretTime() - LEAD_S),
    slow() {
      sound.defaultPlaybackRate = sound.playbackRate = sound.playbackRate === 1 ? SLOW : 1;
      $("#slow").ariaPressed = String(sound.playbackRate !== 1);
    },
    dispute: () => draft.step(1) || (draft.box.setSelectionRange(0, 0), draft.step(1)),
    silence: () => draft.clear(),
    accept,
  };
  for (const [id, action] of Object.entries(actions)) $(`#${id}`).onclick = action;
  $("#wave").onclick = event => {
    const { left, width } = $("#wave").getBoundingClientRect();
    play((length() * (event.clientX - left)) / width);
  };
  sound.ontimeupdate = sound.onpause = sound.onplay = showTime;
  sound.onplaying = () => hint.textContent === BLOCKED && say(hint, "");
  sound.onended = () => saved === null && say(hint, "");

  function onKey(event) {
    const { key } = event, isTyping = event.target === draft.box;
    const withControl = event.ctrlKey && !event.altKey && !event.shiftKey && { h: "here", j: "step", k: "replay", l: "slow" }[keyOf(event)];
    if (withControl) actions[withControl]();
    else if (key === "Escape") actions.play();
    else if (key === "Enter" && !event.target.closest("button")) event.repeat || accept();
    else if (key === "Tab" && !event.target.closest("button")) {
      // After the last mark, one more Tab leaves the text.
      const wasOpen = Boolean(draft.open);
      if (!draft.step(event.shiftKey ? -1 : 1) && !wasOpen) return;
    } else if (draft.open && (key === "ArrowDown" || key === "ArrowUp")) draft.cycle(key === "ArrowDown" ? 1 : -1);
    else {
      if (isTyping && draft.open && /^(Arrow|Home|End)/.test(key)) draft.close();
      return;
    }
    event.preventDefault();
  }

  return {
    section: $("#speech"),
    load,
    onKey,
    source: own => `${own.meeting} at ${clock(own.start_s)}`,
    hasTyping: key => Boolean(typing.get(key)),
    keep: (key, text) => typing.set(key, { text }),
    pause: () => sound.pause(),
    leave() {
      if (levels && firstUnheard() === null) heard.add(item.key);
      visit++;
      levels = null;
      sound.pause();
    },
    async show(shown, answer, isClash) {
      const ownVisit = ++visit, given = marksOf.get(shown.key);
      [item, saved] = [shown, answer];
      const { text, marks, was = answer } = typing.get(item.key) ?? (given?.text === answer ? given : { text: answer ?? item.draft });
      draft.start(item, text, marks);
      const clash = `This clip was answered elsewhere: “${answer}”. Your text is above, and Enter saves it instead.`;
      say(hint, answer !== null && (isClash || was !== answer) ? clash : "");
      drawWave();
      const clip = await load(item.key);
      if (ownVisit !== visit) return;
      ({ levels } = clip);
      URL.revokeObjectURL(sound.src);
      sound.src = URL.createObjectURL(clip.wav);
      drawWave();
      play();
    },
  };
}
