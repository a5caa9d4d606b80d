// The template editor: the draft, its check as one types, and saving.

import { api, toast } from "/static/app.js";
import { Field } from "./field.js";
import { clear, fetchParts, kept } from "./parts.js";
import { setUpTrying } from "./trying.js";

const $ = (id) => document.getElementById(id);
const page = $("editor").dataset;
const fields = { body: new Field($("body")), system: new Field($("system")) };
const helps = [...document.querySelectorAll("[data-help]")];
const TEXTS = ["description", "system", "body"];
const PAUSE = 250;

// The version that the draft started from. A save is refused unless the file still is that version.
let base = { version: page.version, draft: JSON.parse(page.draft) };
let otherHelp = {}; // of variables that have no field on this page

function draft() {
  const help = { ...otherHelp, ...Object.fromEntries(helps.map((area) => [area.dataset.help, area.value])) };
  const texts = Object.fromEntries(TEXTS.map((name) => [name, $(name).value]));
  return { ...texts, help: Object.fromEntries(Object.entries(help).filter(([, text]) => text)) };
}

function fill(values) {
  otherHelp = values.help;
  for (const name of TEXTS) if ($(name).value !== values[name]) $(name).value = values[name];
  if (values.system) $("instructions").open = true;
  for (const area of helps) area.value = Object.hasOwn(values.help, area.dataset.help) ? values.help[area.dataset.help] : "";
  for (const field of Object.values(fields)) field.mark([]);
}

const flat = (values) => JSON.stringify([TEXTS.map((name) => values[name]), Object.entries(values.help).sort()]);
const findingOf = (element) => JSON.parse(element.closest("[data-finding]").dataset.finding);
const findings = () => [...$("findings").querySelectorAll("[data-finding]")].map(findingOf);

function markFindings() {
  for (const [name, field] of Object.entries(fields)) field.mark(findings().filter((found) => found.field === name));
}

function view() {
  $("item")?.addEventListener("change", ({ target }) => {
    location.search = new URLSearchParams(target.selectedOptions[0].dataset);
  });
}

function edit() {
  const memory = kept(`draft:${page.key}`);
  const isChanged = () => flat(draft()) !== flat(base.draft);
  const theirs = () => $("conflict").firstElementChild?.dataset;
  let checked = flat(draft()); // the text that the findings are about
  let [timer, isChecking, isDue, active] = [0, false, false, fields.body];
  let updateTrying;

  function update() {
    const isBroken = checked === flat(draft()) && findings().some((found) => found.blocks);
    const state = theirs() ? "behind" : isBroken ? "broken" : isChanged() ? "changed" : "clean";
    for (const text of document.querySelectorAll("[data-state]")) text.hidden = text.dataset.state !== state;
    $("findings").classList.toggle("stale", checked !== flat(draft()));
    $("review").disabled = state !== "changed";
    $("discard").disabled = !isChanged();
    if ($("try")) $("try").disabled = isBroken;
    updateTrying?.();
  }

  /** One at a time, so that fast typing never queues work up on the server. */
  async function check() {
    clearTimeout(timer);
    if ((isDue = isChecking)) return;
    isChecking = true;
    const [sent, version] = [draft(), base.version];
    const isWanted = () => flat(sent) === flat(draft()) && version === base.version;
    const status = await fetchParts(`${page.address}/check`, { draft: sent, base: version, item: $("item")?.value }, isWanted);
    isChecking = false;
    if (status === 200 || status === 409) settle();
    if (isDue) await check();
  }

  function settle() {
    checked = flat(draft());
    markFindings();
    update();
  }

  function changed(isComposing = false) {
    update();
    clearTimeout(timer);
    if (!isComposing) timer = setTimeout(check, PAUSE);
    memory.write(isChanged() ? { base, draft: draft() } : null);
  }

  function startFrom(version, values) {
    base = version;
    fill(values);
    clear($("conflict"));
    changed();
  }

  function onRefusal() {
    $("saving").close();
    settle();
    const reason = $(theirs() ? "conflict" : "findings");
    reason.focus({ preventScroll: true });
    reason.scrollIntoView({ block: theirs() ? "start" : "center" });
  }

  /** What the person left untouched follows the other change. */
  function resolve(keeps) {
    const other = { version: theirs().version, draft: JSON.parse(theirs().draft) };
    const mine = keeps ? draft() : base.draft;
    const merged = (own, old, next, names) =>
      Object.fromEntries(names.map((name) => [name, (own[name] === old[name] ? next[name] : own[name]) ?? ""]));
    const help = merged(mine.help, base.draft.help, other.draft.help, Object.keys({ ...mine.help, ...other.draft.help }));
    startFrom(other, { ...merged(mine, base.draft, other.draft, TEXTS), help });
    $("body").focus();
  }

  async function review() {
    if ($("review").disabled || $("saving").open) return;
    clear($("impact"));
    $("planning").hidden = $("save").disabled = false;
    $("saving").showModal();
    const status = await fetchParts(`${page.address}/impact`, { draft: draft(), base: base.version, item: $("item")?.value });
    $("planning").hidden = true;
    if (status === 409 || status === 422) onRefusal();
  }

  async function save(event) {
    event.preventDefault();
    $("save").disabled = true;
    const sent = draft();
    const answer = await api("PUT", `/api${page.address}`, { draft: sent, base: base.version, comment: $("comment").value });
    $("saving").close();
    if (answer.ok) {
      $("comment").value = "";
      const lead = document.querySelector(".heading p");
      if (lead) lead.textContent = sent.description;
      startFrom({ version: answer.body.version, draft: sent }, draft());
      toast(page.saved, "good");
    } else if (answer.status === 409 || answer.status === 422) {
      await check();
      onRefusal();
    } else toast(answer.body.error);
  }

  for (const area of $("editor").querySelectorAll("textarea")) {
    area.readOnly = false;
    area.addEventListener("input", (event) => changed(event.isComposing));
    area.addEventListener("compositionend", () => changed());
    area.addEventListener("focus", () => (active = fields[area.id] ?? active));
  }
  $("main").addEventListener("click", ({ target }) => {
    const button = target.closest("button")?.dataset ?? {};
    if ("insert" in button) active.insert(button.insert);
    if ("keep" in button || ("take" in button && (!isChanged() || confirm(page.discard)))) resolve("keep" in button);
    if (("show" in button || "fix" in button) && checked === flat(draft())) {
      const found = findingOf(target);
      fields[found.field].select(found);
      if ("fix" in button) fields[found.field].type(found.fix);
    }
  });
  document.addEventListener("keydown", (event) => {
    if ((event.ctrlKey || event.metaKey) && event.key === "s") {
      event.preventDefault();
      review();
    }
  });
  window.addEventListener("focus", () => changed());
  $("item")?.addEventListener("change", check);
  $("discard").addEventListener("click", () => confirm(page.discard) && startFrom(base, base.draft));
  $("review").addEventListener("click", review);
  $("back").addEventListener("click", () => $("saving").close());
  $("saving").addEventListener("submit", save);

  const unsaved = memory.read();
  memory.write(unsaved); // from here on it is this tab's own
  if (unsaved) startFrom(flat(unsaved.draft) === flat(base.draft) ? base : unsaved.base, unsaved.draft);
  if ($("try")) updateTrying = setUpTrying({ address: page.address, key: page.key, draft, onRefusal });
  update();
}

fill(base.draft);
$("body").setSelectionRange(base.draft.body.length, base.draft.body.length);
markFindings();
if ("editable" in page) edit();
else view();
