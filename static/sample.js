// A group's sample: the arrows move, Space leaves out, and the heading counts what will be confirmed.
(() => {
  const sample = document.querySelector(".sample");
  const boxes = [...sample.querySelectorAll("[name=keep]")];

  function count() {
    const kept = boxes.filter((box) => box.checked).length;
    document.getElementById("kept").textContent = kept + (kept === boxes.length ? Number(sample.dataset.unseen) : 0);
  }
  sample.addEventListener("change", count);
  count();

  sample.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || !boxes.includes(event.target)) return;
    event.preventDefault();
    const next = boxes[boxes.indexOf(event.target) + step];
    next?.focus();
    next?.closest("li").scrollIntoView({ block: "nearest" });
  });

  // A sheet that was being renewed is shown again, unless the person has begun to work on it.
  let begun = false;
  for (const type of ["keydown", "pointerdown"]) document.addEventListener(type, () => (begun = true));
  document.getElementById("renewing")?.addEventListener("htmx:afterRequest", ({ detail }) => {
    if (detail.xhr.status === 200 && !begun) location.reload();
  });

  if (!document.querySelector("[autofocus]")) boxes[0].focus({ preventScroll: true });
})();
