// Values' boxes on the pages, and selecting a value there. A box is [left, top, right, bottom] in fractions of its page.
(() => {
  const card = document.getElementById("fields");
  if (!card) return;
  const leaves = [...document.querySelectorAll(".leaf")];
  const boxes = new Map();
  const newBox = () => Object.assign(document.createElement("div"), { className: "value-box" });

  function place(box, leaf, [left, top, right, bottom]) {
    const sides = { left, top, width: right - left, height: bottom - top };
    for (const [side, share] of Object.entries(sides)) box.style[side] = `${share * 100}%`;
    leaf.append(box);
    return box;
  }

  function show(row) {
    for (const [other, box] of boxes) box.classList.toggle("current", other === row);
    boxes.get(row)?.scrollIntoView({ block: "center", inline: "nearest" });
  }

  for (const row of card.querySelectorAll("[data-box]")) {
    const leaf = leaves[row.dataset.page - 1];
    if (!leaf) continue;
    boxes.set(row, place(newBox(), leaf, row.dataset.box.split(" ").map(Number)));
    boxes.get(row).classList.toggle("flagged", "flagged" in row.dataset);
    row.querySelector("[data-show]")?.addEventListener("click", () => show(row));
  }

  const form = document.getElementById("field-form");
  if (!form) return;
  const [editor, hint, spelling, names, refusal] = ["editor", "hint", "spelling", "names", "refusal"].map((id) => document.getElementById(`field-${id}`));
  const inputs = form.elements;
  const advice = hint.textContent;
  const selection = newBox();
  selection.classList.add("current");
  let asked = 0;

  function adapt() {
    const known = [...names.options].find((option) => option.value === inputs.name.value.trim());
    if (known) inputs.type.value = known.dataset.type;
    inputs.absent.hidden = !known || !("own" in known.dataset);
    spelling.hidden = !["date", "money", "number"].includes(inputs.type.value);
  }

  function forget() {
    inputs.page.value = inputs.box.value = "";
    selection.remove();
  }

  async function choose(leaf, shares) {
    const mine = ++asked;
    const query = { page: leaves.indexOf(leaf) + 1, box: shares.join(" ") };
    const failed = { message: document.getElementById("request-error").dataset.server };
    const answer = await fetch(`${form.dataset.select}?${new URLSearchParams(query)}`).then((response) => response.json()).catch(() => failed);
    if (mine !== asked) return;
    hint.textContent = answer.message ?? advice;
    if (!answer.printed) return forget();
    place(selection, leaf, answer.box);
    [inputs.page.value, inputs.box.value, inputs.value.value] = [query.page, query.box, answer.printed];
    (inputs.name.value ? inputs.value : inputs.name).focus();
  }

  for (const leaf of leaves) {
    leaf.addEventListener("pointerdown", (start) => {
      if (!editor.open || start.button) return;
      start.preventDefault(); // Or the browser drags the picture.
      const frame = leaf.getBoundingClientRect();
      const within = (share) => Math.max(0, Math.min(share, 1));
      const point = (event) => [within((event.clientX - frame.x) / frame.width), within((event.clientY - frame.y) / frame.height)];
      const span = (end) => {
        const clicked = Math.hypot(end.clientX - start.clientX, end.clientY - start.clientY) < 4;
        const [[x0, y0], [x1, y1]] = [point(start), point(clicked ? start : end)];
        return [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)];
      };
      const drag = new AbortController();
      const on = (type, listener) => leaf.addEventListener(type, listener, { signal: drag.signal });
      leaf.setPointerCapture(start.pointerId);
      on("dragstart", (event) => event.preventDefault());
      on("pointermove", (event) => place(selection, leaf, span(event)));
      on("pointerup", (event) => choose(leaf, span(event)));
      on("pointercancel", forget);
      on("lostpointercapture", () => drag.abort());
    });
  }

  for (const button of card.querySelectorAll("[data-correct]")) {
    button.addEventListener("click", () => {
      const row = button.closest("[data-name]");
      editor.open = true;
      [inputs.name.value, inputs.value.value] = [row.dataset.name, row.dataset.printed];
      forget();
      adapt();
      show(row);
      inputs.value.focus();
      inputs.value.select();
    });
  }
  const arm = () => document.querySelector(".pages").classList.toggle("selecting", editor.open);
  editor.addEventListener("toggle", () => {
    arm();
    if (editor.open) form.scrollIntoView({ block: "nearest" });
    else forget();
  });
  inputs.name.addEventListener("input", adapt);
  inputs.type.addEventListener("change", adapt);
  // The page's Enter confirms the template; in this form it must not.
  form.addEventListener("keydown", (event) => event.stopPropagation());
  refusal.addEventListener("htmx:afterSwap", () => {
    if (refusal.querySelector("[data-reason=ambiguous_value]")) inputs.convention.focus();
    refusal.scrollIntoView({ block: "nearest" });
  });
  arm();
  adapt();
})();
