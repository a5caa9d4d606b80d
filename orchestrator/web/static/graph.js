// Zooming, dragging and the arrow keys for a graph that the server has laid out.

const READABLE = 0.75;

class FlowGraph extends HTMLElement {
  connectedCallback() {
    if (this.canvas) return;
    this.canvas = this.querySelector(".canvas");
    this.svg = this.canvas.firstElementChild;
    this.size = this.svg.viewBox.baseVal;
    this.zoom(Math.max(READABLE, Math.min(1, this.canvas.clientWidth / this.size.width)));
    const first = ["[aria-current]", ".is-failed, .is-uncertain", ".is-running, .is-waiting", ".box"];
    this.reveal(first.map((selector) => this.querySelector(selector)).find(Boolean));

    this.addEventListener("click", ({ target }) => {
      const by = target.dataset.zoom;
      if (by) this.zoom(by === "fit" ? this.fitting() : this.scale * by);
    });
    this.canvas.addEventListener("pointermove", (event) => {
      if (event.buttons === 1 && event.pointerType === "mouse") this.canvas.scrollBy(-event.movementX, -event.movementY);
    });
    for (const kind of ["pointerover", "focusin"]) this.addEventListener(kind, ({ target }) => this.light(target.closest(".box")));
    this.addEventListener("keydown", (event) => this.move(event));
  }

  fitting() {
    const { maxHeight, paddingBottom } = getComputedStyle(this.canvas);
    const height = parseFloat(maxHeight) - parseFloat(paddingBottom);
    return Math.min(1, (this.canvas.offsetWidth - 1) / this.size.width, (height - 1) / this.size.height);
  }

  /** Around the middle of what is in view. */
  zoom(scale) {
    const { canvas } = this;
    const x = (canvas.scrollLeft + canvas.clientWidth / 2) / canvas.scrollWidth;
    const y = (canvas.scrollTop + canvas.clientHeight / 2) / canvas.scrollHeight;
    this.scale = Math.min(2, Math.max(scale, Math.min(READABLE, this.fitting())));
    this.svg.style.width = `${Math.floor(this.size.width * this.scale)}px`;
    this.style.setProperty("--tint", this.scale < 0.45 ? "55%" : "7%"); // from afar, only its colour tells a status
    canvas.scrollTo(x * canvas.scrollWidth - canvas.clientWidth / 2, y * canvas.scrollHeight - canvas.clientHeight / 2);
  }

  /** Scrolls the graph, and not the page. */
  reveal(box) {
    if (!box) return;
    const [inner, outer] = [box, this.canvas].map((one) => one.getBoundingClientRect());
    if (inner.left < outer.left || inner.right > outer.right) this.canvas.scrollLeft += inner.x + inner.width / 2 - outer.x - outer.width / 2;
    if (inner.top < outer.top || inner.bottom > outer.bottom) this.canvas.scrollTop += inner.y + inner.height / 2 - outer.y - outer.height / 2;
  }

  light(box) {
    const id = box?.dataset.id;
    for (const line of this.querySelectorAll("path")) line.classList.toggle("lit", line.dataset.from === id || line.dataset.to === id);
  }

  /** Left and right follow an edge where there is one; up and down stay in the column. */
  move(event) {
    const from = event.target.closest(".box");
    const [dx, dy] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key] ?? [];
    if (!from || dx === undefined || event.altKey) return;
    event.preventDefault();
    const place = (box) => box.transform.baseVal[0].matrix;
    const here = place(from);
    const joined = new Set([...this.querySelectorAll("path.lit")].flatMap(({ dataset }) => [dataset.from, dataset.to]));
    const ahead = [...this.querySelectorAll(".box")]
      .map((box) => ({ box, x: place(box).e - here.e, y: place(box).f - here.f }))
      .filter(({ x, y }) => (dx ? x * dx > 0 : !x && y * dy > 0))
      .sort((a, b) => Math.abs(a.x) - Math.abs(b.x) || Math.abs(a.y) - Math.abs(b.y));
    const next = ((dx && ahead.find(({ box }) => joined.has(box.dataset.id))) || ahead[0])?.box;
    if (!next) return;
    from.tabIndex = -1;
    next.tabIndex = 0;
    next.focus({ preventScroll: true });
    this.reveal(next);
  }
}

customElements.define("flow-graph", FlowGraph);
