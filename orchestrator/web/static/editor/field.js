// A plain textarea over a layer that numbers its lines and marks its blanks and mistakes.
// The text itself is the textarea's, so input methods, undo and screen readers work as they do anywhere.

const TAG = /\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}/g;
const LOOP = /\{%-?\s*(?:for\s+(.+?)\s+in\s+([^\s|%]+)|endfor)/g;
const WRAPPED = /^\{% for (\w+) in (.+?) %\}\n(.*)\{% endfor %\}\n$/s;
const KINDS = { "{": "blank", "%": "logic", "#": "note" };
const LONGEST_MARKED = 5000;

export class Field {
  #findings = [];

  constructor(area) {
    this.area = area;
    this.layer = area.previousElementSibling;
    area.addEventListener("input", () => this.mark([]));
  }

  mark(findings) {
    this.#findings = findings;
    this.area.setAttribute("aria-invalid", findings.some((found) => found.blocks));
    const lines = this.area.value.split("\n");
    const rows = [...this.layer.children];
    for (const row of rows.slice(lines.length)) row.remove();
    lines.forEach((text, index) => this.#paint(rows[index] ?? this.layer.appendChild(document.createElement("div")), text, index + 1));
  }

  /** Types over the selection, as a step that can be undone. */
  type(text) {
    this.area.closest("details")?.setAttribute("open", "");
    this.area.focus();
    document.execCommand("insertText", false, text);
  }

  /** A loop starts on a line of its own, and is left out where the cursor is inside such a loop already. */
  insert(text) {
    const before = this.area.value.slice(0, this.area.selectionStart);
    const open = [];
    for (const [, item, list] of before.matchAll(LOOP)) item ? open.push({ item, list }) : open.pop();
    for (const { item, list } of open) {
      const [, own, over, inner] = text.match(WRAPPED) ?? [];
      if (over === list) text = inner.replace(new RegExp(`(?<=\\{\\{ | in )${own}\\b`), item);
    }
    text = text.includes("{% for") ? text : text.trimEnd();
    this.type(text.includes("\n") && before && !before.endsWith("\n") ? `\n${text}` : text);
  }

  select(found) {
    const lines = this.area.value.split("\n");
    const offset = lines.slice(0, found.line - 1).reduce((sum, line) => sum + line.length + 1, 0);
    const [start, end] = span(lines[found.line - 1] ?? "", found);
    this.area.closest("details")?.setAttribute("open", "");
    this.area.focus({ preventScroll: true });
    this.area.setSelectionRange(offset + start, offset + end);
    this.layer.children[found.line - 1]?.scrollIntoView({ block: "nearest" });
  }

  #paint(row, text, number) {
    const findings = this.#findings.filter((found) => found.line === number);
    if (row.painted === text && !findings.length) return;
    row.painted = findings.length ? null : text;
    row.className = findings.length ? (findings.some((found) => found.blocks) ? "bad" : "warn") : "";
    const tags = text.length > LONGEST_MARKED ? [] : [...text.matchAll(TAG)];
    const marks = [
      ...tags.map((tag) => [tag.index, tag.index + tag[0].length, KINDS[tag[0][1]]]),
      ...findings.map((found) => [...span(text, found), "wrong"]),
    ];
    const cuts = [...new Set([0, text.length, ...marks.flatMap((mark) => mark.slice(0, 2))])].sort((a, b) => a - b);
    const pieces = cuts.slice(1).map((end, at) => {
      const kinds = marks.filter(([from, to]) => from <= cuts[at] && end <= to).map((mark) => mark[2]);
      return Object.assign(document.createElement("span"), { className: kinds.join(" "), textContent: text.slice(cuts[at], end) });
    });
    row.replaceChildren(...pieces);
  }
}

/** The server counts characters, and a script counts an emoji as two. */
function span(line, found) {
  return [found.start, found.end].map((count) => [...line].slice(0, count).join("").length);
}
