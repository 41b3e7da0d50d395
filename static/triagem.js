// Says when a background request fails, until one succeeds.
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  const notice = document.getElementById("request-error");
  if (detail.successful) notice.hidden = true;
});

for (const [event, kind] of [["htmx:sendError", "network"], ["htmx:responseError", "server"]]) {
  document.addEventListener(event, () => {
    const notice = document.getElementById("request-error");
    notice.textContent = notice.dataset[kind];
    notice.hidden = false;
  });
}

// A letter named in aria-keyshortcuts presses its control, unless the person is typing.
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || !/^[a-z?+-]$/.test(event.key)) return;
  if (event.target.matches("input:not([type=radio], [type=checkbox]), textarea, select")) return;
  const control = document.querySelector(`[aria-keyshortcuts="${event.key}"]`);
  if (!control) return;
  event.preventDefault();
  if (control.matches("[type=search]")) control.focus();
  else control.click();
});

document.addEventListener("change", ({ target }) => {
  const name = target.dataset?.selectAll;
  if (name) for (const box of document.getElementsByName(name)) box.checked = target.checked;
});

// What arrives late never replaces a part of a form in which the person has begun to choose.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (!("unlessChosen" in detail.target.dataset)) return;
  const form = detail.target.closest("form");
  const ticked = form.querySelector("[name=choice]:checked, [name=seen]:checked");
  if (ticked || form.querySelector("[type=search]")?.value.trim()) detail.shouldSwap = false;
});
