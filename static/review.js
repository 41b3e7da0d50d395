// The review page's keys. Enter only ever confirms a choice that is marked on the screen.
(() => {
  const form = document.getElementById("decision");
  if (!form) return;
  const [search, typed, confirm, terms] = ["search", "typed", "confirm", "terms"].map((id) => document.getElementById(id));
  const radios = (within = form) => [...within.querySelectorAll("[name=choice]")];
  const chosen = () => form.querySelector("[name=choice]:checked");
  let submitted = false;

  function choose(radio) {
    for (const other of radios()) other.checked = other === radio;
    confirm.disabled = !radio;
  }

  form.addEventListener("change", () => choose(chosen()));
  form.addEventListener("submit", (event) => {
    if (submitted || !chosen()) event.preventDefault();
    else submitted = true;
  });
  window.addEventListener("pageshow", () => {
    submitted = false;
    choose(chosen());
  });

  search.addEventListener("input", () => {
    choose(search.value.trim() ? null : form.querySelector("#suggested [checked]"));
  });
  typed.addEventListener("htmx:afterSwap", () => {
    const answered = typed.querySelector("[data-text]")?.dataset.text;
    if (answered !== undefined) choose(answered === search.value ? typed.querySelector("[checked]") : null);
  });
  search.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const options = radios(typed).length ? radios(typed) : radios();
    if (event.key === "Enter" && event.repeat) event.preventDefault();
    if (event.key === "Escape") {
      event.preventDefault(); // The browser would empty the box, and the choice with it.
      search.blur();
    }
    if (!step || !options.length) return;
    event.preventDefault();
    const from = options.indexOf(chosen());
    choose(from < 0 ? options.at(step > 0 ? 0 : -1) : options.at((from + step) % options.length));
  });

  // The list of terms is replaced at each change; keep the reviewer's place in it.
  let scrolled = 0;
  terms?.addEventListener("htmx:beforeSwap", () => (scrolled = terms.querySelector("ul")?.scrollTop ?? 0));
  terms?.addEventListener("htmx:afterSettle", () => {
    terms.querySelector("ul")?.scrollTo(0, scrolled);
    if (document.activeElement === document.body) terms.focus({ preventScroll: true });
  });

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (target.matches("input:not([type=radio], [type=checkbox]), textarea, select")) return;
    if (target.closest("dialog")) return;
    const numbered = /^[1-9]$/.test(key) && form.querySelector(`[aria-keyshortcuts="${key}"]`);
    if (numbered) {
      choose(numbered);
      if (!target.closest(".member")) numbered.focus();
    } else if (key === "/") {
      event.preventDefault();
      search.focus();
    } else if (key === "Enter" && !target.closest("a, button, summary, #terms")) {
      event.preventDefault();
      // A key held down must not confirm the documents that follow.
      if (!chosen()) search.focus();
      else if (!event.repeat) form.requestSubmit();
    }
  });
})();

// Dialogs. While one is open, the page's keys rest.
for (const button of document.querySelectorAll("[data-opens]")) {
  button.addEventListener("click", () => document.getElementById(button.dataset.opens).showModal());
}
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("keydown", (event) => event.stopPropagation());
  // Focus left on the opening button would take the next Enter.
  dialog.addEventListener("close", () => document.activeElement.matches("[data-opens]") && document.activeElement.blur());
}
