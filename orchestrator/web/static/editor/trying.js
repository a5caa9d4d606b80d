// Choosing items, starting a try and following it. The rest of the page stays usable meanwhile.

import { api } from "/static/app.js";
import { clear, fetchParts } from "./parts.js";

const MOST = 3;
const $ = (id) => document.getElementById(id);

export function setUpTrying({ address, key, draft, onRefusal }) {
  const memory = `try:${key}`;
  let current = JSON.parse(sessionStorage.getItem(memory));
  const shown = () => $("tried").firstElementChild?.dataset;
  const boxes = () => [...document.querySelectorAll(".items:not([hidden]) input")];
  const ticked = () => boxes().filter((box) => box.checked);

  function limit() {
    const count = ticked().length;
    for (const box of boxes()) box.disabled = !box.checked && count >= MOST;
  }

  /** The items of the node that the preview shows, starting with its own. */
  function offer() {
    const option = $("item").selectedOptions[0];
    for (const group of document.querySelectorAll(".items")) group.hidden = group.dataset.group !== option.parentNode.label;
    const first = boxes().sort((a, b) => (b.value === option.value) - (a.value === option.value)).slice(0, MOST);
    for (const box of boxes()) box.checked = first.includes(box);
    limit();
  }

  function update() {
    const isRunning = shown()?.status === "running";
    const hadFocus = document.activeElement === $(isRunning ? "try" : "stop");
    $("try").hidden = isRunning;
    $("stop").hidden = !isRunning;
    if (hadFocus) $(isRunning ? "stop" : "try").focus();
    $("outdated").hidden = !shown() || current.text === JSON.stringify(draft());
  }

  async function follow() {
    const status = await fetchParts(`/tries/${current.id}`);
    if (status >= 400) {
      sessionStorage.removeItem(memory);
      clear($("tried"));
    }
    update();
    if (shown()?.status === "running") setTimeout(follow, status ? 400 : 3000);
  }

  let isStarting = false;
  $("try").addEventListener("click", async () => {
    if (isStarting) return;
    if (!ticked().length) offer();
    isStarting = true;
    const tried = draft();
    const status = await fetchParts(`${address}/tries`, { draft: tried, items: ticked().map((box) => box.value) });
    isStarting = false;
    if (status === 422) onRefusal();
    if (status !== 200) return;
    current = { id: shown().id, text: JSON.stringify(tried) };
    sessionStorage.setItem(memory, JSON.stringify(current));
    update();
    $("trying").scrollIntoView({ block: "start" });
    follow();
  });
  $("stop").addEventListener("click", () => api("POST", `/api/tries/${current.id}/cancel`));
  $("trying").addEventListener("change", limit);
  $("item").addEventListener("change", offer);
  offer();
  if (current) follow();
  return update;
}
