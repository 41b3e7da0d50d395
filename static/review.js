// The review page's keys. Enter only ever confirms a marked choice; after typing, it waits for the list.
(() => {
  const form = document.getElementById("decision");
  if (!form) return;
  const [search, typed, terms, meantNew, unmarked, newVersion] = ["search", "typed", "terms", "meant-new", "unmarked", "new-version"].map((id) => document.getElementById(id));
  const radios = (within = form) => [...within.querySelectorAll("[name=choice]")];
  const chosen = () => form.querySelector("[name=choice]:checked");
  const ask = () => search.dispatchEvent(new Event("input"));
  let submitted = false;
  // The text whose list is on its way, and what the keys pressed meanwhile will do once it is here.
  let awaited = null;
  let deferred = [];
  let failed = false;
  let parent = ""; // Of a proposed version. While the text begins with it, a new template is meant.

  // Where the values lead, Enter approves them until the person turns to the template.
  let approval = document.getElementById("approval");
  function turnHere() {
    approval = null;
    form.querySelector("#confirm")?.classList.add("primary");
    form.querySelector("#confirm kbd")?.removeAttribute("hidden");
  }
  form.addEventListener("focusin", turnHere);

  function choose(radio) {
    for (const other of radios()) other.checked = other === radio;
    if (unmarked) unmarked.hidden = true;
    if (newVersion) newVersion.hidden = !versioned();
  }

  // A click or a digit is a choice of its own, which no list that arrives later replaces.
  function pick(radio) {
    if (typed.contains(radio) && awaited !== null) return choose(null);
    [awaited, deferred] = [null, []];
    choose(radio);
  }

  function whenListed(action) {
    if (awaited === null) return action();
    if (failed) ask();
    deferred.push(action);
  }

  function versioned() {
    return chosen()?.dataset.nextVersion ? chosen() : form.querySelector("#suggested [data-next-version]");
  }

  function explain() {
    const suggested = unmarked && !search.value.trim() && document.getElementById("suggested");
    if (!suggested) search.focus();
    if (!unmarked) return;
    unmarked.textContent = unmarked.dataset[suggested ? "suggested" : "typed"];
    unmarked.hidden = false;
    unmarked.scrollIntoView({ block: "nearest" });
  }

  form.addEventListener("change", ({ target }) => target.name === "choice" && pick(target));
  form.addEventListener("submit", (event) => {
    if (!submitted && chosen()) return (submitted = true);
    event.preventDefault();
    if (!submitted) whenListed(() => (chosen() ? form.requestSubmit() : explain()));
  });
  form.addEventListener("formdata", ({ formData }) => formData.delete(search.name));
  window.addEventListener("pageshow", () => (submitted = false));
  // Text may have been typed before the scripts arrived.
  document.addEventListener("DOMContentLoaded", () => search.value && ask());
  choose(search.value ? null : chosen());

  search.addEventListener("input", () => {
    const blank = !search.value.trim();
    if (awaited !== search.value) deferred = [];
    [awaited, failed] = [blank ? null : search.value, false];
    if (meantNew && (blank || !search.value.startsWith(parent))) meantNew.value = "";
    choose(blank ? form.querySelector("#suggested [checked]") : null);
  });
  let kept = null;
  typed.addEventListener("htmx:beforeSwap", () => (kept = chosen()));
  typed.addEventListener("htmx:afterSwap", () => {
    if (typed.querySelector("[data-text]")?.dataset.text !== awaited) return choose(kept?.isConnected ? kept : null);
    awaited = null;
    choose(typed.querySelector("[checked]"));
    for (const action of deferred.splice(0)) whenListed(action);
  });
  for (const type of ["htmx:sendError", "htmx:responseError"]) {
    search.addEventListener(type, () => ([failed, deferred] = [true, []]));
  }
  search.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter" && event.repeat) event.preventDefault();
    if (event.key === "Escape") {
      event.preventDefault(); // The browser would empty the box, and the choice with it.
      search.blur();
    }
    if (!step) return;
    event.preventDefault();
    whenListed(() => {
      const options = search.value.trim() ? radios(typed) : radios().filter((radio) => !typed.contains(radio));
      const from = options.indexOf(chosen());
      choose(from < 0 ? options.at(step > 0 ? 0 : -1) : options.at((from + step) % options.length));
    });
  });

  // The name is only proposed: its last part is selected, so that typing replaces it.
  newVersion?.addEventListener("click", () => {
    search.focus();
    whenListed(() => {
      search.value = versioned()?.dataset.nextVersion ?? search.value;
      parent = search.value.match(/^(.* \/ )?/)[0];
      search.setSelectionRange(parent.length, search.value.length);
      meantNew.value = "1";
      ask();
    });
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
      pick(numbered);
      if (!target.closest(".member")) numbered.focus();
    } else if (key === "/") {
      event.preventDefault();
      search.focus();
    } else if (key === "Enter" && !target.closest("a, button, summary, #terms")) {
      event.preventDefault();
      // A key held down must not confirm the documents that follow.
      if (!event.repeat) (approval ?? form).requestSubmit();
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
