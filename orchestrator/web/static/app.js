// What every page does: preferences, local times, and the header that marks a request as the page's own.

export const csrf = document.querySelector("meta[name=csrf]").content;

export function toast(message, tone = "bad") {
  const line = Object.assign(document.createElement("p"), { className: `toast notice ${tone}`, textContent: message });
  document.getElementById("toasts").replaceChildren(line);
  if (tone === "good") setTimeout(() => line.remove(), 5000);
}

/** Calls the API. Resolves to {ok, status, body}; when the server is out of reach, it says so and the status is 0. */
export async function api(method, path, json, signal) {
  try {
    const headers = { "Content-Type": "application/json", "X-CSRF-Token": csrf };
    const response = await fetch(path, { method, headers, body: JSON.stringify(json), signal });
    return { ok: response.ok, status: response.status, body: await response.json() };
  } catch {
    if (!signal?.aborted) toast(document.body.dataset.offline);
    return { ok: false, status: 0, body: { error: document.body.dataset.offline } };
  }
}

function remember(name, value) {
  document.cookie = `${name}=${value}; path=/; max-age=31536000; samesite=lax`;
}

const root = document.documentElement;
const format = (options) => new Intl.DateTimeFormat(root.lang, { hourCycle: "h23", ...options });
const day = { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" };
const [thisYear, otherYear] = [format(day), format({ year: "numeric", ...day })];
const whole = format({ dateStyle: "full", timeStyle: "long" });

const brief = (instant) => (instant.getFullYear() === new Date().getFullYear() ? thisYear : otherYear).format(instant);

function localize(part) {
  for (const option of part.querySelectorAll?.("option[data-time]") ?? []) option.label = `${option.text} · ${brief(new Date(option.dataset.time))}`;
  for (const time of part.querySelectorAll?.("time[datetime]") ?? []) {
    const instant = new Date(time.dateTime);
    time.textContent = brief(instant);
    time.title = whole.format(instant);
  }
}

localize(document);
document.addEventListener("htmx:load", (event) => localize(event.target));
document.addEventListener("htmx:configRequest", (event) => (event.detail.headers["X-CSRF-Token"] = csrf));
document.addEventListener("htmx:sendError", () => toast(document.body.dataset.offline));
document.addEventListener("htmx:afterOnLoad", () => {
  const shown = document.querySelector(".toast");
  if (shown?.textContent === document.body.dataset.offline) shown.remove();
});
document.addEventListener("keydown", (event) => event.key === "Escape" && document.querySelector(".toast")?.remove());
document.addEventListener("click", ({ target }) => {
  target.closest(".toast")?.remove();
  const language = target.closest("[data-language]")?.dataset.language;
  if (language) {
    remember("language", language);
    location.reload();
  }
  if (target.closest("[data-switch-theme]")) {
    const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    remember("theme", (root.dataset.theme = isDark ? "light" : "dark"));
  }
});
