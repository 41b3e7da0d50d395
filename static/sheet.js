// A group's contact sheet. One box at a time is in the tab order, and the arrows move among them.
(() => {
  const boxes = [...document.getElementsByName("keep")];
  const grid = document.querySelector(".tiles-sheet");
  let current = boxes[0];

  function recount() {
    document.getElementById("kept").textContent = boxes.filter((box) => box.checked).length;
  }

  grid.addEventListener("change", recount);
  grid.addEventListener("focusin", ({ target }) => {
    current = target;
    for (const box of boxes) box.tabIndex = box === current ? 0 : -1;
  });
  document.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey || event.target.matches("[type=search], [type=radio]")) return;
    const columns = getComputedStyle(grid).gridTemplateColumns.split(" ").length;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    if (!step) return;
    event.preventDefault();
    const box = boxes[Math.min(boxes.indexOf(current) + step, boxes.length - 1)] ?? current;
    box.focus({ preventScroll: true });
    box.closest("li").scrollIntoView({ block: "nearest" });
  });
  document.getElementById("enlarge").addEventListener("click", () => {
    document.querySelector("#enlarged img").src = current.dataset.page;
  });
  recount();
  current.focus();
})();
