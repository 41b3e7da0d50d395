// Turning, zooming and highlighting a document's pages. The zoom and the toggle last from one document to the next.
(() => {
  const ZOOMS = [0.5, 0.75, 1, 1.5, 2, 3];
  const pages = document.querySelector(".pages");
  const figures = [...pages.querySelectorAll("figure")];
  const [number, zoomShown, toggle] = ["page-number", "zoom", "highlighting"].map((id) => document.getElementById(id));
  let level = Number(sessionStorage.zoom ?? ZOOMS.indexOf(1));
  let current = 0;

  function show(index) {
    current = Math.max(0, Math.min(index, figures.length - 1));
    number.value = `${current + 1} / ${figures.length}`;
  }

  function zoom(step) {
    const share = pages.scrollTop / pages.scrollHeight;
    sessionStorage.zoom = level = Math.max(0, Math.min(level + step, ZOOMS.length - 1));
    pages.style.setProperty("--zoom", ZOOMS[level]);
    pages.scrollTop = share * pages.scrollHeight;
    zoomShown.value = `${ZOOMS[level] * 100}%`;
  }

  const tools = document.querySelector(".tools");
  // A click leaves the focus where it was, so that Enter still confirms.
  tools.addEventListener("mousedown", (event) => event.preventDefault());
  tools.addEventListener("click", ({ target }) => {
    const { turn, zoom: step } = target.closest("button")?.dataset ?? {};
    if (step) zoom(Number(step));
    if (!turn) return;
    show(current + Number(turn));
    figures[current].scrollIntoView({ block: "start", inline: "nearest" });
  });
  pages.addEventListener("scroll", () => {
    const atEnd = pages.scrollTop > 0 && pages.scrollTop + pages.clientHeight >= pages.scrollHeight - 1;
    show(atEnd ? figures.length : figures.findLastIndex((figure) => figure.offsetTop <= pages.scrollTop + pages.clientHeight / 3));
  });
  show(0);
  zoom(0);
  if (!toggle) return;

  // A page's marks are fetched when it comes into sight, and again after the terms change.
  const layers = pages.querySelectorAll(".marks");
  const watcher = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      watcher.unobserve(target);
      // A failure shows in the page's own notice.
      htmx.ajax("GET", target.dataset.url, { source: target, target }).catch(() => {});
    }
  });
  const watch = () => layers.forEach((layer) => watcher.observe(layer));
  // Where the values lead, the marks start off, and switching them on is for that document alone.
  const lasting = toggle.defaultChecked;
  const apply = () => {
    if (lasting) sessionStorage.unmarked = toggle.checked ? "" : "yes";
    pages.classList.toggle("unmarked", !toggle.checked);
  };
  toggle.checked = lasting && !sessionStorage.unmarked;
  toggle.addEventListener("change", apply);
  document.getElementById("terms")?.addEventListener("htmx:afterSwap", watch);
  apply();
  watch();
})();
