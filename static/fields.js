// The values screen. Each value is a form, saved when it is left; the server answers with the parts that change.
// Requests go one at a time, and an approval waits for them all.
(() => {
  const card = document.getElementById("fields");
  if (!card) return;
  const byId = (id) => document.getElementById(id);
  const [list, approval, editor, newField, trouble] = ["values", "approval", "field-editor", "field-form", "request-error"].map(byId);
  const rows = () => [...list.children];
  const named = (name, within = list) => [...within.children].find((row) => row.dataset.name === name);
  const input = (row) => row.elements.value;
  const edited = (row) => input(row).value.trim() !== input(row).defaultValue.trim() || Boolean(row.elements.page?.value);
  const unsaved = (row) => edited(row) && !row.matches(".saving");
  const focused = () => document.activeElement.closest(".value");
  const markup = (element) => element.outerHTML.replace(/name="csrfmiddlewaretoken" value="\w*"/g, "");
  const served = new WeakMap([...rows(), ...["values-head", "lessons", "lesson-notices", "checks"].map(byId).filter(Boolean)].map((one) => [one, markup(one)]));
  let line = Promise.resolve();
  const inTurn = (task) => (line = line.then(task).catch(() => fail("network")));
  let pointed = null; // The candidate under the mouse.
  let replacing = false;

  function fail(kind, text = trouble.dataset[kind]) {
    trouble.textContent = text;
    trouble.hidden = false;
  }

  function say(form, text) {
    const note = form.querySelector(".said");
    if (note && text !== undefined) Object.assign(note, { textContent: text, className: "said muted" });
    note?.classList.toggle("told", Boolean(note.textContent.trim()));
  }

  // The page shows every value, and the candidates of the one in hand.
  function show(follow = true) {
    const current = pointed?.closest(".value") ?? focused();
    const marks = rows().map((row) => ({ place: row.dataset.chosen ?? row.dataset.place, kind: row === current ? "current" : row.matches(".open, .proposed") ? "flagged" : "" }));
    const candidates = [...(current?.querySelectorAll("[name=candidate]") ?? [])];
    if (candidates.length && !current.dataset.chosen) {
      const eyed = pointed ?? document.activeElement;
      marks.splice(rows().indexOf(current), 1, ...candidates.map((one, index) => ({ place: one.dataset.place, kind: one === eyed ? "current" : "flagged", number: index + 1 })));
    }
    if (editor?.open) marks.push({ place: newField.dataset.chosen, kind: "current" });
    valuePages.draw(marks.filter((mark) => mark.place), follow);
    const taker = focused()?.elements.page ? focused() : editor?.open ? newField : null;
    valuePages.arm(taker && ((place) => inTurn(() => fill(taker.dataset.name, place))));
  }

  async function fill(name, [page, ...edges]) {
    const query = { page, box: edges.join(" ") };
    const response = await fetch(`${card.dataset.select}?${new URLSearchParams(query)}`);
    const answer = await response.json().catch(() => ({ message: trouble.dataset.server }));
    const form = name === undefined ? newField : named(name);
    say(form, answer.message ?? "");
    if (!answer.printed) return;
    [form.elements.page.value, form.elements.box.value, input(form).value] = [query.page, query.box, answer.printed];
    form.dataset.chosen = [page, ...answer.box].join(" ");
    touch(form);
    if (form === newField) (form.elements.name.value ? input(form) : form.elements.name).focus();
    else if (form === focused()) input(form).focus();
    show(false);
  }

  function touch(row) {
    row.classList.toggle("edited", edited(row));
    input(row).removeAttribute("aria-invalid");
  }

  function enter(row) {
    const candidates = row.matches(".open") && !edited(row) && row.querySelector(".candidates");
    (candidates || input(row)).focus();
    row.scrollIntoView({ block: "nearest" });
  }

  // Puts the server's row in place of the one shown, keeping the focus and, if asked, what was typed.
  function replace(row, fresh, keepTyped) {
    const [hadFocus, wasTyping] = [row === focused(), document.activeElement === input(row)];
    served.set(fresh, markup(fresh));
    if (keepTyped && fresh.elements.page) {
      for (const name of ["value", "page", "box"]) fresh.elements[name].value = row.elements[name].value;
      fresh.elements.alone.checked = row.elements.alone.checked;
      if (row.dataset.chosen) fresh.dataset.chosen = row.dataset.chosen;
      touch(fresh);
    }
    replacing = true;
    row.replaceWith(fresh);
    if (hadFocus) wasTyping ? input(fresh).focus() : enter(fresh);
    replacing = false;
    if (hadFocus && !keepTyped) input(fresh).select();
    say(fresh);
  }

  // A value that was settled on the screen never changes under the person's eyes: its approval is refused instead.
  function merge(page, saved) {
    for (const id of ["values-head", "lessons", "lesson-notices", "checks"]) {
      const [old, fresh] = [byId(id), page.getElementById(id)];
      if (!old || !fresh || served.get(old) === markup(fresh)) continue;
      served.set(fresh, markup(fresh));
      const hadFocus = old.contains(document.activeElement);
      old.replaceWith(fresh);
      htmx.process(fresh);
      if (hadFocus) card.focus({ preventScroll: true });
    }
    for (const fresh of [...page.getElementById("values").children]) {
      const row = named(fresh.dataset.name);
      if (!row || row === saved || served.get(row) === markup(fresh) || edited(row) || row.matches(".saving") || row.querySelector(".told")) continue;
      if (row.matches(".open") || row.dataset.mark === fresh.dataset.mark) replace(row, fresh, false);
    }
    show(false);
    watch();
  }

  async function ask(options) {
    const response = await fetch(card.dataset.url, options);
    if (!response.ok || response.redirected) return fail("server");
    trouble.hidden = true;
    return new DOMParser().parseFromString(await response.text(), "text/html");
  }

  const refresh = () => inTurn(async () => {
    const page = await ask();
    if (page) merge(page);
  });
  let [timer, pause] = [0, 500];
  function watch() {
    clearTimeout(timer);
    if (card.dataset.url && "busy" in byId("values-head").dataset) timer = setTimeout(refresh, (pause = Math.min(pause * 1.3, 15000)));
  }

  function save(row, submitter) {
    if (row.matches(".saving")) return line;
    const [name, typed, body] = [row.dataset.name, input(row).value, new FormData(row, submitter)];
    body.set("seen", row.dataset.mark);
    body.set("csrfmiddlewaretoken", newField.elements.csrfmiddlewaretoken.value);
    row.classList.add("saving");
    return inTurn(async () => {
      const page = await ask({ method: "POST", body, keepalive: true }).finally(() => row.classList.remove("saving"));
      if (!page) return;
      const [fresh, refusal] = [named(name, page.getElementById("values")), page.getElementById("refusal")];
      const shown = fresh && (!refusal || fresh.querySelector(".error"));
      if (shown) replace(row, fresh, Boolean(refusal) || input(row).value !== typed);
      else fail("server", refusal?.textContent);
      if (shown && refusal) input(fresh).setAttribute("aria-invalid", "true");
      if (!refusal && approval) byId("unanswered").hidden = true;
      pause = 500;
      merge(page, fresh);
    });
  }

  // After an answer, the focus goes to the next value that needs one, or else to the card, where Enter approves.
  async function answer(row, submitter) {
    const name = row.dataset.name;
    await save(row, submitter);
    const now = named(name);
    if (focused() && focused() !== now) return;
    if (now.querySelector(".error") || edited(now)) return (now.querySelector(".error button") ?? input(now)).focus();
    const open = rows().filter((one) => one.matches(".open"));
    const next = open.find((one) => now.compareDocumentPosition(one) & Node.DOCUMENT_POSITION_FOLLOWING) ?? open[0];
    if (next) enter(next);
    else card.focus({ preventScroll: true });
  }

  list.addEventListener("submit", (event) => {
    event.preventDefault();
    answer(event.target, event.submitter);
  });
  list.addEventListener("input", ({ target }) => target.name === "value" && touch(target.form));
  // Pressing a value's own controls must not count as leaving it.
  list.addEventListener("mousedown", (event) => {
    const control = event.target.closest(".options, .candidates, .error button");
    if (!control) return;
    event.preventDefault();
    if (control.closest(".value") !== focused()) input(control.closest(".value")).focus();
  });
  list.addEventListener("focusin", ({ target }) => {
    if (replacing) return;
    if (target.name === "value" && !edited(target.form)) target.select();
    show();
  });
  list.addEventListener("focusout", ({ target, relatedTarget }) => {
    const row = target.closest(".value");
    if (replacing || row.contains(relatedTarget) || !document.hasFocus()) return;
    if (unsaved(row) && !input(row).hasAttribute("aria-invalid")) save(row);
    setTimeout(show, 0, false);
  });
  for (const type of ["mouseover", "mouseleave"]) {
    list.addEventListener(type, ({ target }) => {
      const candidate = target.closest("[name=candidate]");
      if (candidate === pointed) return;
      pointed = candidate;
      show(Boolean(pointed));
    });
  }
  list.addEventListener("keydown", (event) => {
    const { key, target, repeat } = event;
    const row = target.closest(".value");
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const candidates = target.closest(".candidates") ? [...row.querySelectorAll("[name=candidate]")] : [];
    const step = candidates.length && { ArrowDown: 1, ArrowUp: -1 }[key];
    if (step) {
      candidates.at((Math.max(candidates.indexOf(target), step > 0 ? -1 : 0) + step) % candidates.length).focus();
    } else if (candidates.length && /^\d$/.test(key)) {
      if (!repeat && candidates[key - 1]) answer(row, candidates[key - 1]);
    } else if (key === "Delete" && row.elements.absent && (candidates.length || !input(row).value)) {
      if (!repeat) answer(row, row.elements.absent);
    } else if (key === "Tab" && !event.shiftKey && approval && target === input(rows().at(-1)) && !document.querySelector("#tables table")) {
      approval.querySelector("button").focus();
    } else if (key === "Escape") {
      row.reset();
      for (const hidden of row.querySelectorAll("[name=page], [name=box]")) hidden.value = "";
      delete row.dataset.chosen;
      row.querySelector(".error")?.remove();
      touch(row);
      card.focus({ preventScroll: true });
    } else if (key === "Enter") {
      const button = target.closest("button");
      const answers = button || unsaved(row) || (event.shiftKey && row.matches(".proposed"));
      if (repeat) return event.preventDefault();
      if (answers && event.shiftKey) row.elements.alone.checked = true;
      if (answers) answer(row, button);
      else if (!event.shiftKey) approval?.requestSubmit();
    } else return;
    event.preventDefault();
    event.stopPropagation();
  });

  let approving = false;
  approval?.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (approving) return;
    approving = true;
    // Whatever appears while the last answers are saved has not been seen, so it stops this approval:
    // a value that the rules fill in, a warning, or a sum that fails.
    const unseen = rows().find((row) => row.matches(".open:not(.saving, .edited)"))?.dataset.name;
    const pending = rows().filter((row) => row.matches(".saving, .edited")).map((row) => row.dataset.name);
    const failing = () => [...document.querySelectorAll("#checks .warning")].map((one) => one.textContent);
    const known = failing();
    const warned = (row) => pending.includes(row.dataset.name) && row.querySelector(".warned");
    await line;
    for (const row of rows().filter((one) => unsaved(one) && !input(one).hasAttribute("aria-invalid"))) save(row);
    await line;
    const blocking = rows().find((row) => edited(row) || row.matches(".open") || row.dataset.name === unseen || warned(row));
    const rowsSaved = !blocking && (await window.tablesSaved?.()) !== false;
    await line;
    const surprise = failing().some((text) => !known.includes(text));
    if (rowsSaved && !surprise) return approval.submit();
    if (surprise) byId("checks").scrollIntoView({ block: "nearest" });
    approving = false;
    byId("unanswered").hidden = !blocking?.matches(".open");
    if (blocking) enter(blocking);
  });
  window.addEventListener("pageshow", () => (approving = false));
  document.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat) approval?.requestSubmit();
  });
  if (card.dataset.url) document.addEventListener("rows-changed", refresh);

  if (newField) {
    const { name, type, convention } = newField.elements;
    const adapt = () => {
      const known = [...byId("field-names").options].find((option) => option.value === name.value.trim());
      if (known) type.value = known.dataset.type;
      byId("field-spelling").hidden = !["date", "money", "number"].includes(type.value);
    };
    name.addEventListener("input", adapt);
    type.addEventListener("change", adapt);
    editor.addEventListener("toggle", () => {
      if (editor.open) {
        input(newField).focus();
        newField.querySelector("button").scrollIntoView({ block: "nearest" });
      }
      show(false);
    });
    newField.addEventListener("keydown", (event) => {
      event.stopPropagation(); // The page's Enter approves or confirms; in this form it must not.
      if (event.key !== "Escape") return;
      editor.open = false;
      card.focus({ preventScroll: true });
    });
    byId("field-refusal").addEventListener("htmx:afterSwap", () => {
      if (newField.querySelector("[data-reason=ambiguous_value]")) convention.focus();
      newField.querySelector("button").scrollIntoView({ block: "nearest" });
    });
    adapt();
  }

  const first = named(card.dataset.asked) ?? (approval && list.querySelector(".open:has(.badge)"));
  if (first) enter(first);
  else if (approval) card.focus({ preventScroll: true });
  show(false);
  // A page's height is known only once its picture is there.
  window.addEventListener("load", () => show());
  watch();
})();
