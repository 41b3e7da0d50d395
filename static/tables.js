// A document's tables: editing rows in place, and marking the rows that teach. A box is [left, top, right, bottom] in fractions of its page.
(() => {
  const card = document.getElementById("tables");
  const pages = document.querySelector(".pages");
  const leaves = [...pages.querySelectorAll(".leaf")];
  const failure = (kind) => ({ message: document.getElementById("request-error").dataset[kind] });
  const parse = (html) => Object.assign(document.createElement("template"), { innerHTML: html }).content;
  const asJson = (request) => request.then((response) => response.json().catch(() => failure("server")), () => failure("network"));

  function draw(leaf, boxes) {
    for (const old of pages.querySelectorAll(".row-box")) old.remove();
    return boxes.map(([left, top, right, bottom]) => {
      const box = Object.assign(document.createElement("div"), { className: "row-box" });
      for (const [side, share] of Object.entries({ left, top, width: right - left, height: bottom - top })) box.style[side] = `${share * 100}%`;
      return leaf.appendChild(box);
    });
  }

  // Only the pages scroll, so that the focused cell stays in sight.
  function follow(row) {
    const leaf = leaves[row.dataset.page - 1];
    const [box] = draw(leaf, leaf ? [row.dataset.box.split(" ").map(Number)] : []);
    if (!box) return;
    const [place, frame] = [box, pages].map((element) => element.getBoundingClientRect());
    if (place.top < frame.top + 24 || place.bottom > frame.bottom - 24) pages.scrollTop += place.top - frame.top - frame.height / 3;
  }

  function widen(wide) {
    document.querySelector(".desk").classList.toggle("stacked", wide);
    card.querySelector("[data-do=widen]").ariaPressed = wide;
  }

  // Editing. Changes go one at a time, each with the version that the last one gave.
  // A cell's defaultValue is what is stored, and a row marked `new` is not stored at all.
  let queue = Promise.resolve();
  let pending = 0;
  const inTurn = (step) => {
    pending += 1;
    return (queue = queue.then(step).catch(reportError).finally(() => (pending -= 1)));
  };
  const removed = new WeakMap();
  const cellsOf = (within) => [...within.querySelectorAll("td input")];
  const rowsOf = (grid) => [...grid.querySelector("tbody").rows];
  const storedRows = (grid) => rowsOf(grid).filter((row) => !("new" in row.dataset));
  const statusOf = (grid) => grid.querySelector(".grid-status");
  const startOf = (grid) => Number(grid.dataset.start);
  const unsaved = (within) => cellsOf(within).filter((cell) => cell.value !== cell.defaultValue);

  function indexOf(row) {
    const grid = row.closest(".grid");
    return startOf(grid) + storedRows(grid).filter((other) => other.sectionRowIndex < row.sectionRowIndex).length;
  }

  function renumber(grid) {
    for (const row of rowsOf(grid)) row.cells[0].textContent = "new" in row.dataset ? "+" : indexOf(row) + 1;
    grid.querySelector(".table-wrap").hidden = !rowsOf(grid).length;
  }

  function refuse(grid, { message, reason } = {}) {
    const notice = grid.querySelector("[data-refusal]");
    [notice.hidden, notice.firstElementChild.textContent] = [!message, message ?? ""];
    notice.lastElementChild.hidden = reason !== "stale_version";
    if (message) notice.scrollIntoView({ block: "nearest" });
  }

  async function send(grid, values, cells = []) {
    const { grid: id, version } = statusOf(grid).dataset;
    const body = new URLSearchParams({ ...values, grid: id, version, csrfmiddlewaretoken: card.querySelector("[name=csrfmiddlewaretoken]").value });
    for (const cell of cells) body.append("cell", cell);
    const answer = await asJson(fetch(card.dataset.edit, { method: "POST", body }));
    if (answer.message) return refuse(grid, answer);
    if (!grid.querySelector("[data-refused]")) refuse(grid);
    if (answer.status) {
      const focused = statusOf(grid).contains(document.activeElement) && document.activeElement.dataset.do;
      statusOf(grid).replaceWith(parse(answer.status));
      if (focused) (grid.querySelector(`[data-do=${focused}]`) ?? grid).focus();
    }
    card.dispatchEvent(new Event("rows-changed", { bubbles: true }));
    return answer;
  }

  function mark(cell, refused) {
    cell.toggleAttribute("data-refused", refused);
    cell.ariaInvalid = refused || "doubt" in cell.dataset ? "true" : null;
  }

  // `accepting` also saves a doubtful cell whose text has not changed.
  async function save(cell, accepting) {
    const [row, grid, text] = [cell.closest("tr"), cell.closest(".grid"), cell.value];
    if (!cell.isConnected || cell.readOnly) return;
    if (text === cell.defaultValue && !(accepting && "doubt" in cell.dataset)) return mark(cell, false);
    const column = cellsOf(row).indexOf(cell);
    mark(cell, false);
    const answer = "new" in row.dataset
      ? await insert(row, cellsOf(row).map((other) => (other === cell ? text : other.defaultValue)))
      : await send(grid, { action: "cell", row: indexOf(row), column }, [text]);
    if (!answer) return mark(cell, true);
    const typed = cell.value;
    cell.defaultValue = answer.cells[column][0];
    const shown = typed === text ? cell.defaultValue : typed;
    if (cell.value !== shown) cell.value = shown;
    for (const name of ["data-doubt", "title", "placeholder"]) cell.removeAttribute(name);
    mark(cell, false);
  }

  async function insert(row, texts) {
    const [grid, { page = "", box = "" }] = [row.closest(".grid"), row.dataset];
    const answer = await send(grid, { action: "insert", row: indexOf(row), page, box }, texts);
    if (answer) delete row.dataset.new;
    renumber(grid);
    return answer;
  }

  function addRow(grid, after) {
    const row = grid.querySelector("template").content.querySelector("tr").cloneNode(true);
    row.dataset.new = "";
    if (after) after.after(row);
    else grid.querySelector("tbody").append(row);
    renumber(grid);
    cellsOf(row)[0].focus();
  }

  async function removeRow(row, column = 0) {
    if (!row.isConnected) return;
    const [grid, stored] = [row.closest(".grid"), !("new" in row.dataset)];
    if (stored && !(await send(grid, { action: "remove", row: indexOf(row) }))) return;
    const neighbour = row.nextElementSibling ?? row.previousElementSibling;
    if (stored) removed.set(grid, [row, row.sectionRowIndex]);
    if (stored) grid.querySelector("[data-removed]").hidden = false;
    row.remove();
    renumber(grid);
    (neighbour ? cellsOf(neighbour)[column] : grid).focus();
  }

  async function restoreRow(grid) {
    const [row, place] = removed.get(grid) ?? [];
    if (!row) return;
    row.dataset.new = "";
    grid.querySelector("tbody").insertBefore(row, rowsOf(grid)[place] ?? null);
    for (const cell of cellsOf(row)) if ("doubt" in cell.dataset) [cell.value, cell.defaultValue] = [cell.defaultValue, ""];
    if (!(await insert(row, cellsOf(row).map((cell) => cell.defaultValue)))) return row.remove();
    removed.delete(grid);
    grid.querySelector("[data-removed]").hidden = true;
    cellsOf(row)[0].focus();
  }

  // Gives the table as it is redrawn, or nothing while a refused cell would be lost.
  async function load(grid, start, { force = false } = {}) {
    if (!grid.isConnected) return;
    if (!force && unsaved(grid).length) return unsaved(grid)[0].focus();
    const response = await fetch(`${card.dataset.rows}?${new URLSearchParams({ name: grid.dataset.name, start: Math.max(0, start) })}`).catch(() => null);
    if (!response?.ok || response.redirected) return refuse(grid, failure(response ? "server" : "network"));
    const fresh = parse(await response.text()).firstElementChild;
    grid.replaceWith(fresh ?? "");
    if (fresh) htmx.process(fresh);
    fresh?.focus({ preventScroll: true });
    return fresh?.matches(".grid") ? fresh : undefined;
  }

  // Focuses a row's cell, loading the window that holds it. Without a column, its first doubtful cell.
  async function goTo(grid, index, column) {
    if (!grid.isConnected) return;
    index = Math.max(0, Math.min(index, statusOf(grid).dataset.count - 1));
    if (!storedRows(grid)[index - startOf(grid)]) grid = await load(grid, index - (index % grid.dataset.window));
    const row = grid && storedRows(grid)[index - startOf(grid)];
    const cell = row && (cellsOf(row)[column] ?? row.querySelector("[data-doubt]") ?? cellsOf(row)[0]);
    cell?.focus();
    cell?.select();
    return grid;
  }

  function step(cell, down) {
    const [row, grid] = [cell.closest("tr"), cell.closest(".grid")];
    const [next, column] = [down > 0 ? row.nextElementSibling : row.previousElementSibling, cellsOf(row).indexOf(cell)];
    if (next) {
      cellsOf(next)[column].focus();
      return cellsOf(next)[column].select();
    }
    inTurn(() => save(cell));
    inTurn(() => row.isConnected && goTo(grid, indexOf(row) + down, column));
  }

  const settle = (action) => (grid) => inTurn(async () => {
    if (action === "confirm" && unsaved(grid).length) return unsaved(grid)[0].focus();
    if (await send(grid, { action })) await load(grid, startOf(grid), { force: action === "discard" });
  });
  const actions = {
    widen(_, button) {
      sessionStorage.wideTables = button.ariaPressed === "true" ? "" : "yes";
      widen(Boolean(sessionStorage.wideTables));
      card.scrollIntoView({ block: "start" });
    },
    add: (grid) => inTurn(async () => {
      const count = Number(statusOf(grid).dataset.count);
      const last = startOf(grid) + storedRows(grid).length < count ? await goTo(grid, count - 1) : grid;
      if (last) addRow(last);
    }),
    insert: (grid, button) => addRow(grid, button.closest("tr")),
    remove: (_, button) => inTurn(() => removeRow(button.closest("tr"))),
    restore: (grid) => inTurn(() => restoreRow(grid)),
    doubt: (grid) => inTurn(() => goTo(grid, Number(grid.querySelector("[data-do=doubt]")?.dataset.row ?? 0))),
    earlier: (grid) => inTurn(() => goTo(grid, startOf(grid) - 1, 0)),
    later: (grid) => inTurn(() => goTo(grid, startOf(grid) + storedRows(grid).length, 0)),
    reload: (grid) => inTurn(() => load(grid, startOf(grid), { force: true })),
    confirm: settle("confirm"),
    empty: settle("empty"),
    discard: settle("discard"),
  };

  card.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-do]");
    if (button && (!button.dataset.ask || confirm(button.dataset.ask))) actions[button.dataset.do](button.closest(".grid"), button);
  });
  card.addEventListener("focusin", ({ target }) => target.matches("td input") && follow(target.closest("tr")));
  card.addEventListener("focusout", ({ target }) => target.matches("td input") && inTurn(() => save(target)));
  card.addEventListener("keydown", (event) => {
    const { key, target: cell } = event;
    if (event.ctrlKey || event.metaKey || event.isComposing) return;
    if (key === "Enter" && cell.matches("input")) event.stopPropagation(); // Elsewhere on the page it approves.
    const [row, grid] = [cell.closest("tr"), cell.closest(".grid")];
    if (key === "Enter" && cell.matches("[data-goto]")) return inTurn(() => goTo(grid, cell.value - 1, 0));
    if (!cell.matches("td input")) return;
    if (key === "Enter" && event.shiftKey && !cell.readOnly) addRow(grid, row);
    else if (["Delete", "Backspace"].includes(key) && event.altKey && !cell.readOnly) event.repeat || inTurn(() => removeRow(row, cellsOf(row).indexOf(cell)));
    else if (key === "ArrowDown" || key === "ArrowUp") step(cell, key === "ArrowDown" ? 1 : -1);
    else if (key === "Enter") {
      if (!event.repeat) inTurn(() => save(cell, true));
      step(cell, 1);
    } else if (key === "Escape" && cell.value !== cell.defaultValue) {
      cell.value = cell.defaultValue;
      mark(cell, false);
      if (!grid.querySelector("[data-refused]")) refuse(grid);
    } else if (key === "Escape") grid.querySelector("[data-exit]").focus();
    else return;
    event.preventDefault();
    event.stopPropagation();
  });
  window.addEventListener("beforeunload", (event) => unsaved(card).length && event.preventDefault());
  // Whether everything typed is stored. The page asks before it approves.
  window.tablesSaved = async () => {
    for (const cell of unsaved(card)) inTurn(() => save(cell));
    while (pending) await queue;
    unsaved(card)[0]?.focus();
    return !unsaved(card).length;
  };
  // Until the person chooses a view, a table that is far too wide for the panel chooses it.
  const frames = [...card.querySelectorAll(".grid .table-wrap")];
  widen(frames.some((frame) => sessionStorage.wideTables ?? frame.scrollWidth > 1.3 * frame.clientWidth));
  if (sessionStorage.taughtTable === location.pathname) card.scrollIntoView({ block: "start" });
  else if (!document.querySelector("#values .open")) card.querySelector(".grid:has(.badge)")?.scrollIntoView({ block: "nearest" });
  delete sessionStorage.taughtTable;

  // Teaching.
  const form = document.getElementById("table-form");
  if (!form) return;
  const [editor, hint, name, names, columns, refusal] = ["editor", "hint", "name", "names", "columns", "refusal"].map((id) => document.getElementById(`table-${id}`));
  const inputs = form.elements;
  const blank = columns.firstElementChild.cloneNode(true);
  let asked = 0;
  let touched = false; // The person has typed in the columns, which a table's name must then not replace.

  function enable() {
    for (const [tick, ...controls] of [...columns.children].map((column) => column.children)) {
      for (const control of controls) control.disabled = !tick.checked;
    }
  }

  async function offer(page, box) {
    const mine = ++asked;
    const answer = await asJson(fetch(`${form.dataset.columns}?${new URLSearchParams({ page, box, name: name.value })}`));
    if (mine !== asked) return;
    [hint.hidden, hint.textContent] = [!answer.message, answer.message ?? ""];
    draw(leaves[page - 1], answer.boxes ?? []);
    if (answer.message) return hint.scrollIntoView({ block: "nearest" });
    [inputs.page.value, inputs.box.value, touched] = [page, box, false];
    columns.replaceChildren(parse(answer.html));
    refusal.replaceChildren();
    enable();
    if (!name.value) name.focus();
  }

  pages.addEventListener("pointerdown", (start) => {
    const leaf = start.target.closest(".leaf");
    if (!editor.open || !leaf || start.button) return;
    start.preventDefault(); // Or the browser drags the picture.
    start.stopPropagation();
    const frame = leaf.getBoundingClientRect();
    const within = (share) => Math.max(0, Math.min(share, 1));
    const point = (event) => [within((event.clientX - frame.x) / frame.width), within((event.clientY - frame.y) / frame.height)];
    const span = (end) => {
      const [[x0, y0], [x1, y1]] = [point(start), point(end)];
      const across = Math.abs(end.clientX - start.clientX) < 8 ? [0, 1] : [Math.min(x0, x1), Math.max(x0, x1)]; // A click takes the whole row.
      return [across[0], Math.min(y0, y1), across[1], Math.max(y0, y1)];
    };
    const drag = new AbortController();
    const on = (type, listener) => leaf.addEventListener(type, listener, { signal: drag.signal });
    leaf.setPointerCapture(start.pointerId);
    on("dragstart", (event) => event.preventDefault());
    on("pointermove", (event) => draw(leaf, [span(event)]));
    on("pointerup", (event) => offer(leaves.indexOf(leaf) + 1, span(event).join(" ")));
    on("pointercancel", () => draw(leaf, []));
    on("lostpointercapture", () => drag.abort());
  }, { capture: true });

  actions.column = () => columns.appendChild(blank.cloneNode(true)).querySelector("[name=column]").focus();
  actions.teach = (grid) => {
    [editor.open, name.value] = [true, grid.dataset.name];
    offer("", "");
    name.focus();
  };
  editor.addEventListener("toggle", () => {
    pages.classList.toggle("marking-rows", editor.open);
    if (editor.open) editor.scrollIntoView({ block: "nearest" });
    else draw(null, []);
  });
  name.addEventListener("change", () => {
    if (!touched && [...names.options].some((option) => option.value === name.value.trim())) offer(inputs.page.value, inputs.box.value);
  });
  columns.addEventListener("input", () => {
    [touched, asked] = [true, asked + 1];
    refusal.replaceChildren();
    enable();
  });
  form.addEventListener("keydown", (event) => {
    event.stopPropagation();
    if (event.key !== "Escape") return;
    editor.open = false;
    editor.firstElementChild.focus();
  });
  form.addEventListener("htmx:beforeOnLoad", ({ detail }) => detail.xhr.getResponseHeader("HX-Refresh") && (sessionStorage.taughtTable = location.pathname));
  refusal.addEventListener("htmx:afterSwap", () => {
    if (refusal.querySelector("[data-reason=ambiguous_value]")) inputs.convention.focus();
    refusal.scrollIntoView({ block: "nearest" });
  });
})();
