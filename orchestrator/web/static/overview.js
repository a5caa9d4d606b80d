// An answered question folds away, so the second half of a double click could land on the next one's button.
document.addEventListener(
  "click",
  (event) => event.detail > 1 && event.target.closest(".question button") && event.stopPropagation(),
  { capture: true },
);

// Choosing two runs to compare. The choice outlasts paging and filtering, so the two need not be on one page.
const compare = document.getElementById("compare");
const KEY = "runs-to-compare";
let chosen = JSON.parse(sessionStorage.getItem(KEY) ?? "[]");

function show() {
  sessionStorage.setItem(KEY, JSON.stringify(chosen));
  for (const box of document.querySelectorAll(".tick input")) box.checked = chosen.some((run) => run.id === box.value);
  document.getElementById("chosen").textContent = chosen.map((run) => run.id).join(" · ");
  document.getElementById("choice").hidden = !chosen.length;
  document.getElementById("one-more").hidden = chosen.length > 1;
  compare.hidden = chosen.length < 2;
}

if (compare) {
  show();
  document.addEventListener("htmx:load", show);
  addEventListener("pageshow", show);
  document.addEventListener("change", ({ target }) => {
    if (!target.matches(".tick input")) return;
    chosen = chosen.filter((run) => run.id !== target.value);
    const row = target.closest("tr").rowIndex; // it orders those that started in the same second
    if (target.checked) chosen = [...chosen.slice(-1), { id: target.value, started: Date.parse(target.dataset.started) - row }];
    show();
  });
  document.getElementById("unchoose").addEventListener("click", () => {
    chosen = [];
    show();
  });
  compare.addEventListener("click", () => {
    const [a, b] = chosen.toSorted((one, other) => one.started - other.started);
    location.assign(`/compare?a=${a.id}&b=${b.id}`);
  });
}
