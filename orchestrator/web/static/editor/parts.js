// Fetching parts of the page, and keeping values across a reload.

import { csrf, toast } from "/static/app.js";

/** Puts each part of the answer in place of the element with its id, unless `isWanted` says no by then. */
export async function fetchParts(address, json, isWanted = () => true) {
  const headers = { "Content-Type": "application/json", "X-CSRF-Token": csrf, "HX-Request": "true" };
  const holder = document.createElement("template");
  let status = 0;
  try {
    const response = await fetch(address, { method: json ? "POST" : "GET", headers, body: JSON.stringify(json) });
    holder.innerHTML = await response.text();
    status = response.status;
  } catch {
    toast(document.body.dataset.offline);
  }
  if (!isWanted()) return 0;
  const failure = holder.content.querySelector(".toast");
  if (failure && (json || status !== 404)) toast(failure.textContent.trim());
  for (const part of holder.content.children) {
    const place = document.getElementById(part.id);
    if (!place) continue;
    // What was there stays, dimmed, so that the page does not jump at every half-typed word.
    const isHeld = "lacking" in part.dataset && Boolean(place.querySelector("pre"));
    if (!isHeld && place.shown !== part.innerHTML) show(place, part);
    place.classList.toggle("stale", isHeld);
  }
  return status;
}

function show(place, part) {
  const before = [...place.querySelectorAll("pre")].map((box) => [box.scrollTop, box.textContent]);
  const stops = () => [...place.querySelectorAll("a, button, summary, [tabindex]")];
  const focused = stops().indexOf(document.activeElement);
  place.shown = part.innerHTML;
  place.className = part.className;
  place.replaceChildren(...part.childNodes);
  stops()[focused]?.focus({ preventScroll: true });
  place.querySelectorAll("pre").forEach((box, index) => index in before && follow(box, ...before[index]));
}

/** Scrolls a box to where its text has changed, since a long example would otherwise hide every edit. */
function follow(box, scrolled, old) {
  const text = box.textContent;
  box.scrollTop = scrolled;
  if (!text || text === old) return;
  let same = 0;
  while (same < text.length - 1 && text[same] === old[same]) same++;
  const range = new Range();
  range.setStart(box.firstChild, same);
  range.setEnd(box.firstChild, same + 1);
  const top = range.getBoundingClientRect().top - box.getBoundingClientRect().top;
  if (top < 0 || top > box.clientHeight / 2) box.scrollTop += top - box.clientHeight / 3;
}

export function clear(place) {
  place.shown = null;
  place.replaceChildren();
}

/** Each tab has its own value. A new tab starts from the last that any tab kept. */
export function kept(key) {
  const read = () => JSON.parse(sessionStorage.getItem(key) ?? localStorage.getItem(key));
  const write = (value) => {
    const own = sessionStorage.getItem(key);
    for (const storage of [sessionStorage, localStorage]) {
      if (value) storage.setItem(key, JSON.stringify(value));
      else if (storage.getItem(key) === own) storage.removeItem(key);
    }
  };
  return { read, write };
}
