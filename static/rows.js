// Replaces queued rows as their results arrive, with one request for all of them.
(() => {
  const MOST_IDS = 50;
  const table = document.querySelector("[data-rows]");

  async function poll() {
    const rows = [...table.querySelectorAll("[data-pending]")];
    // Documents are read in the order of arrival, and the newest row is at the top.
    const query = new URLSearchParams(rows.slice(-MOST_IDS).map((row) => ["id", row.dataset.pending]));
    if (rows.length && !document.hidden) {
      // triagem.js reports a failure; the next round tries again.
      await htmx.ajax("GET", `${table.dataset.rows}?${query}`, { source: table, swap: "none" }).catch(() => {});
    }
    setTimeout(poll, 1000);
  }

  if (table) setTimeout(poll, 1000);
})();
