// A run's page follows the run, and moves between its nodes, by redrawing itself in place.

const page = document.getElementById("run");
const detail = () => document.getElementById("detail");
const READERS_OWN = new Set(["style", "tabindex"]);
const READERS_CHOICE = new Set(["open", "checked", "value"]);
let request = null;
let timer = 0;

/** `moved` is true when the address has changed, and false when only the run may have. */
async function redraw(moved) {
  clearTimeout(timer);
  request?.abort();
  const { signal } = (request = new AbortController());
  const began = performance.now();
  const address = new URL(location);
  if (!moved) address.searchParams.set("unless", page.dataset.version);
  try {
    const response = await fetch(address, { signal });
    if (response.status !== 204) {
      const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("run");
      if (fresh) morph(fresh, moved);
      else if (moved || response.status < 500) return location.reload(); // that page says what is wrong
    }
  } catch {
    if (signal.aborted) return;
    if (moved) return location.reload();
  }
  follow(performance.now() - began);
}

function morph(fresh, moved) {
  const beforeAttributeUpdated = (name, element) => {
    if (element.matches("input") && READERS_CHOICE.has(name)) return false;
    return !READERS_OWN.has(name) && (moved || name !== "open");
  };
  const beforeNodeMorphed = (old, next) => !old.isEqualNode(next);
  Idiomorph.morph(page, fresh, { callbacks: { beforeAttributeUpdated, beforeNodeMorphed } });
  htmx.process(page);
  htmx.trigger(page, "htmx:load");
  if (moved) showDetail();
}

/** A large run is asked about less often, so that watching it does not slow it down. */
function follow(took = 0) {
  const { status } = page.dataset;
  if (status === "succeeded" || status === "rejected") return;
  timer = setTimeout(() => (document.hidden ? follow() : redraw(false)), Math.max(status === "running" ? 700 : 2000, 5 * took));
}

function showDetail() {
  const { top } = detail().getBoundingClientRect();
  if (top < 0) detail().scrollIntoView();
  else if (top > innerHeight * 0.8) scrollBy(0, top - innerHeight * 0.5);
  if (!document.activeElement.closest("#graph")) detail().focus({ preventScroll: true });
  const graph = document.getElementById("graph");
  graph?.reveal?.(graph.querySelector("[aria-current]"));
  const row = document.querySelector("#timeline [aria-current]");
  const list = row.parentElement;
  if (row.offsetTop < list.scrollTop || row.offsetTop >= list.scrollTop + list.clientHeight) list.scrollTop = row.offsetTop - list.clientHeight / 2;
}

page.addEventListener("click", (event) => {
  const href = event.target.closest("a[href]")?.getAttribute("href");
  if (href?.split("?")[0] !== location.pathname || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.pushState(null, "", href);
  redraw(true);
});
addEventListener("popstate", () => redraw(true));

// An address such as /runs/latest must not turn into another run while it is watched.
history.replaceState(null, "", `/runs/${page.dataset.run}${location.search}`);
if (new URLSearchParams(location.search).has("node")) showDetail();
follow();
