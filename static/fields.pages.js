// Boxes on a document's pages, and selecting text there.
// A place is [page, left, top, right, bottom]: the page counts from 1, and the edges are fractions of it.
const valuePages = (() => {
  const pages = document.querySelector(".pages");
  const leaves = [...document.querySelectorAll(".leaf")];
  let drawn = [];
  let taker = null;

  function box([page, left, top, right, bottom], kind = "") {
    const element = Object.assign(document.createElement("div"), { className: `value-box ${kind}` });
    const sides = { left, top, width: right - left, height: bottom - top };
    for (const [side, share] of Object.entries(sides)) element.style[side] = `${share * 100}%`;
    leaves[page - 1]?.append(element);
    return element;
  }

  // Replace all the boxes. With `follow`, the current one, or else the first numbered one, is brought into sight.
  function draw(marks, follow) {
    for (const element of drawn) element.remove();
    drawn = marks.map(({ place, kind, number }) => {
      const element = box(place.split(" ").map(Number), kind);
      if (number) element.dataset.number = number;
      return element;
    });
    const shown = follow && (drawn.find((one) => one.matches(".current")) ?? drawn.find((one) => one.dataset.number));
    if (!shown?.isConnected) return;
    // Only the viewer moves: on a narrow screen, scrolling the window would take the value out of sight.
    const [frame, { x, y, width, height }] = [pages.getBoundingClientRect(), shown.getBoundingClientRect()];
    const beyond = (start, size, from, length) => (start < from + length / 8 || start + size > from + length * 7 / 8 ? start + size / 2 - from - length / 2 : 0);
    pages.scrollBy(beyond(x, width, frame.x, frame.width), beyond(y, height, frame.y, frame.height));
  }

  // Sends the place of each click or drag on a page to `listener`. With none, the pages ignore them.
  function arm(listener) {
    taker = listener;
    pages.classList.toggle("selecting", Boolean(taker));
  }

  leaves.forEach((leaf, index) => {
    leaf.addEventListener("mousedown", (event) => taker && event.preventDefault()); // The focus stays.
    leaf.addEventListener("pointerdown", (start) => {
      if (!taker || start.button) return;
      const [take, frame] = [taker, leaf.getBoundingClientRect()];
      const within = (share) => Math.max(0, Math.min(share, 1));
      const point = (event) => [within((event.clientX - frame.x) / frame.width), within((event.clientY - frame.y) / frame.height)];
      const span = (end) => {
        const clicked = Math.hypot(end.clientX - start.clientX, end.clientY - start.clientY) < 4;
        const [[x0, y0], [x1, y1]] = [point(start), point(clicked ? start : end)];
        return [index + 1, Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)];
      };
      const drag = new AbortController();
      const on = (type, listener) => leaf.addEventListener(type, listener, { signal: drag.signal });
      let band = null;
      leaf.setPointerCapture(start.pointerId);
      on("dragstart", (event) => event.preventDefault());
      on("pointermove", (event) => {
        band?.remove();
        band = box(span(event), "current");
      });
      on("pointerup", (event) => take(span(event)));
      on("lostpointercapture", () => {
        band?.remove();
        drag.abort();
      });
    });
  });

  return { draw, arm };
})();
