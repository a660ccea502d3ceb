// What both kinds of review use. Users' text enters the page only as text nodes.

export const $ = selector => document.querySelector(selector);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function clock(seconds) {
  const whole = Math.floor(seconds), two = number => String(number % 60).padStart(2, "0");
  const minutes = Math.floor(whole / 60);
  return minutes < 60 ? `${minutes}:${two(whole)}` : `${Math.floor(minutes / 60)}:${two(minutes)}:${two(whole)}`;
}

export function say(banner, message) {
  banner.textContent = message;
  banner.hidden = !message;
  banner.scrollIntoView({ block: "nearest" });
}

const STOPPED = "mtp review has stopped. Run it again, and open the new address that it prints.";

export async function request(route, body) {
  const options = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const reply = await fetch(route, options).catch(() => null);
  if (!reply || reply.status === 403) throw new Error(STOPPED);
  if (!reply.ok && reply.status !== 409) throw new Error(await reply.text());
  return reply;
}

// Keeps the last few, so that the next item is there before it is wanted.
export function remembering(load) {
  const kept = new Map();
  return key => {
    const loading = kept.get(key) ?? load(key);
    kept.delete(key);
    kept.set(key, loading);
    loading.catch(() => kept.delete(key));
    if (kept.size > 6) kept.delete(kept.keys().next().value);
    return loading;
  };
}

// What the file does not have yet. It outlasts a reload, unless the browser forbids storage.
export class Drawer {
  #own = new Map();

  constructor(name) {
    this.name = name;
  }

  get(key) {
    try {
      return this.#own.get(key) ?? JSON.parse(localStorage.getItem(`${this.name}:${key}`));
    } catch {
      return null;
    }
  }

  set(key, value) {
    this.#own.delete(key);
    try {
      if (value) localStorage.setItem(`${this.name}:${key}`, JSON.stringify(value));
      else localStorage.removeItem(`${this.name}:${key}`);
    } catch {
      if (value) this.#own.set(key, value);
    }
  }
}

// A letter in lower case; by the key's place if the layout has no Latin letters.
export function keyOf({ key, code }) {
  if (!/^\p{L}$/u.test(key)) return key;
  return (/[a-z]/i.test(key) ? key : code.replace("Key", "")).toLowerCase();
}
