// Narrows the list of templates as one types.

document.getElementById("search")?.addEventListener("input", ({ target }) => {
  const words = target.value.toLowerCase().split(/\s+/);
  for (const card of document.querySelectorAll(".template")) {
    card.hidden = !words.every((word) => card.textContent.toLowerCase().includes(word));
  }
  for (const shelf of document.querySelectorAll(".shelf")) shelf.hidden = !shelf.querySelector(".template:not([hidden])");
  document.getElementById("no-match").hidden = Boolean(document.querySelector(".shelf:not([hidden])"));
});
