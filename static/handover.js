// Starts a new export's download, orders a profile's columns, and keeps a document's readiness up to date.
(() => {
  const byId = (id) => document.getElementById(id);

  for (const link of document.querySelectorAll("a[data-start]")) link.click();

  const desk = byId("desk-cards");
  if (desk) {
    let timer = 0;
    const refresh = () => byId("readiness")?.dispatchEvent(new Event("values-changed"));
    new MutationObserver(() => {
      clearTimeout(timer);
      timer = setTimeout(refresh, 400);
    }).observe(desk, { childList: true, subtree: true });
  }

  const [list, more] = [byId("chosen-columns"), byId("more-columns")];
  if (!list) return;

  function offerUnused() {
    const used = new Set([...list.querySelectorAll("[name=source]")].map((input) => input.value));
    more.value = ([...more.options].find((option) => !used.has(option.value)) ?? more.options[0]).value;
  }

  list.addEventListener("click", ({ target }) => {
    const [way, row] = [target.dataset.move, target.closest("li")];
    if (way === "up") row.previousElementSibling?.before(row);
    if (way === "down") row.nextElementSibling?.after(row);
    if (way === "out") {
      (row.nextElementSibling?.querySelector("[data-move=out]") ?? more).focus();
      row.remove();
    } else if (way) target.focus();
  });

  byId("add-column").addEventListener("click", () => {
    const [row, option] = [byId("blank-column").content.firstElementChild.cloneNode(true), more.selectedOptions[0]];
    row.querySelector("[data-label]").textContent = row.querySelector("[name=title]").value = option.text;
    row.querySelector("[name=source]").value = option.value;
    list.append(row);
    row.querySelector("[name=title]").select();
    offerUnused();
  });
  offerUnused();
})();
