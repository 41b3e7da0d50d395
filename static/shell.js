// The frame: its counts, which are fetched after the page so that they never delay it, and the search box.
(() => {
  const { counts: address, user } = document.querySelector(".sidebar").dataset;
  const key = `counts-${user}`;
  let asking;

  function show(counts) {
    for (const badge of document.querySelectorAll(".count[data-count]")) badge.textContent = counts[badge.dataset.count] ?? "";
  }

  async function refresh() {
    asking?.abort();
    asking = new AbortController();
    try {
      const response = await fetch(address, { signal: asking.signal, priority: "low", redirect: "error" });
      const counts = await response.json();
      show(counts);
      sessionStorage.setItem(key, JSON.stringify(counts));
    } catch (error) {
      if (error.name === "SyntaxError") show({}); // The server could not count. No number is better than an old one.
    }
  }

  // The last page's numbers keep their place until the new ones arrive, so that nothing jumps.
  show(JSON.parse(sessionStorage.getItem(key) ?? "{}"));
  refresh();
  window.addEventListener("pageshow", ({ persisted }) => persisted && refresh());
  document.addEventListener("visibilitychange", () => document.hidden || refresh());

  // After the user's own acts, and when documents that were being read get their results. Never on a clock.
  let soon;
  document.addEventListener("htmx:afterRequest", ({ detail: { requestConfig, xhr } }) => {
    if (requestConfig.verb === "get" && !xhr.responseText.includes("data-pending")) return;
    soon ??= setTimeout(() => {
      soon = undefined;
      refresh();
    }, requestConfig.verb === "get" ? 3000 : 300);
  });

  for (const tab of document.querySelectorAll(":is(.section-tabs, .inner-tabs) [aria-current]")) {
    tab.parentElement.scrollLeft = tab.offsetLeft - (tab.parentElement.clientWidth - tab.offsetWidth) / 2;
  }

  // Esc gives the keys back to the page, where the person was.
  const box = document.getElementById("find");
  let before;
  box.addEventListener("focus", ({ relatedTarget }) => (before = relatedTarget));
  box.addEventListener("keydown", (event) => {
    event.stopPropagation();
    if (event.key !== "Escape") return;
    event.preventDefault();
    box.blur();
    before?.focus();
  });
})();
