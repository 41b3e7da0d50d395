// Counts the list's selection and works its menus and panels. The actions themselves are plain form posts.
(() => {
  for (const tool of document.querySelectorAll("details[name=tools]")) {
    tool.addEventListener("keydown", (event) => {
      if (event.key !== "Escape") return;
      tool.open = false;
      tool.querySelector("summary").focus();
    });
    tool.addEventListener("toggle", () => tool.open && tool.querySelector("#view-name")?.focus());
    document.addEventListener("click", ({ target }) => {
      if (!tool.contains(target)) tool.open = false;
    });
  }

  const form = document.getElementById("selection");
  if (!form) return;
  const counter = form.querySelector("[data-selected]");
  const everything = form.querySelector("[name=all]");
  const wholePage = form.querySelector("[data-select-all]");

  function update(changed) {
    const boxes = [...form.querySelectorAll("[name=id]")];
    if (changed === everything) for (const box of boxes) box.checked = everything.checked;
    const ticked = boxes.filter((box) => box.checked).length;
    wholePage.checked = ticked === boxes.length;
    if (!wholePage.checked) everything.checked = false;
    counter.textContent = everything.checked ? counter.dataset.total : ticked;
  }

  // On the document, so that it runs after triagem.js has ticked the page.
  document.addEventListener("change", ({ target }) => update(target));
  window.addEventListener("pageshow", () => update());

  for (const menu of form.querySelectorAll("details")) {
    menu.addEventListener("toggle", () => menu.open && menu.querySelector("input")?.focus());
    menu.addEventListener("keydown", (event) => {
      if (event.key === "Escape") {
        menu.open = false;
        menu.querySelector("summary").focus();
      } else if (event.key === "Enter" && event.target.matches("input")) {
        event.preventDefault();
        menu.querySelector("button").click();
      }
    });
  }

  const templates = [...(document.getElementById("id_template")?.options ?? [])].filter((option) => option.value);
  document.getElementById("bulk-templates")?.append(...templates.map((option) => new Option(option.text)));
})();
