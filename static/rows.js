// Replaces queued rows as their results arrive, with one request for all of them.
(() => {
  const WINDOW = 25;
  const table = document.querySelector("[data-rows]");
  let turn = 0;

  async function poll() {
    const rows = [...table.querySelectorAll("[data-pending]")];
    // Documents are read in the order of arrival, and the newest row is at the top.
    // A second window goes round the rest, so that slow documents do not hide the results behind them.
    const start = (turn++ * WINDOW) % (Math.ceil(rows.length / WINDOW) * WINDOW || 1);
    const asked = [...rows.splice(-WINDOW), ...rows.slice(start, start + WINDOW)];
    const query = new URLSearchParams(asked.map((row) => ["id", row.dataset.pending]));
    if (asked.length && !document.hidden) {
      // triagem.js reports a failure; the next round tries again.
      await htmx.ajax("GET", `${table.dataset.rows}${table.dataset.rows.includes("?") ? "&" : "?"}${query}`, { source: table, swap: "none" }).catch(() => {});
    }
    setTimeout(poll, rows.length && asked.some((row) => !row.isConnected) ? 250 : 1000);
  }

  if (table) setTimeout(poll, 1000);
})();
